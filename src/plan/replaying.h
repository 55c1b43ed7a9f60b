/* A cell's replay=FILE. */
#pragma once

#include "model/cell.h"
#include "replay/replay.h"

/* The capture as the cell would send it in `family`; valid until the next call. */
const struct replay *cell_replay(const struct cell *cell, int family);

/* Refuses keys that a capture leaves no say, and gives the cell's stream the capture's sizes. */
bool replay_resolve(struct cell *cell, const json_t *given);
