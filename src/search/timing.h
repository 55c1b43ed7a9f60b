/* The goals that the short cuts derive from the user's, to spend less time on it. */
#pragma once

#include "classify.h"

/* A quick, fine goal that finds roughly the same load. False if `goal` is quick enough itself. */
bool scouting_goal(struct goal goal, struct goal *scouting);

/* The same goal with slightly longer trials, where that makes a lower bound cheaper. */
struct goal stretched_goal(struct goal goal);
