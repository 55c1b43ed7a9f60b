/* clock=instructions: what a guest executes for each lookup, and for each forwarded frame. Its
 * clock advances a nanosecond with each instruction, so the DUT's durations are exact counts. */
#pragma once

#include "measure.h"

/* An operation is done this often, and its least count kept: the one that no interrupt was in. */
enum { INSTRUCTION_PASSES = 3 };

/* Resolves the next hop, for which no tester answers here. Call it just before counting: the newest
 * entry leads its hash chain, whatever random key the kernel has chosen. */
bool instructions_prepare(struct lab *lab);

/* Adds the metrics, net of the harness. Both are [[instructions, occurrences], ...], ascending. */
bool instructions_add(struct measurement *measurement, const json_t *counts, const json_t *harness);

/* What measures that send frames do instead. The DUT sends them to itself, one at a time. */
bool instructions_of_forwarding(struct measurement *measurement);
