/* A cell's replay=FILE. */
#pragma once

#include "model/cell.h"

/* Refuses keys that a capture leaves no say, and gives the cell's stream the capture's sizes. */
bool replay_resolve(struct cell *cell, const json_t *given);
