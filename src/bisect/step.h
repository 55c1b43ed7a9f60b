/* Gives one commit its verdict, and enters it in the journal with its evidence. */
#pragma once

#include "journal.h"

/* Boots the commit until it is clearly good or bad. One that will not build, run or come clear is
 * skipped, which is no failure. */
bool step_take(struct journal *journal, const char *commit);

/* For an end, which has been measured. Does nothing if the journal has it. */
bool step_record_end(struct journal *journal, const char *commit, const char *verdict);
