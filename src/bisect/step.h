/* Gives one commit its verdict, and enters it in the checkpoint with its evidence. */
#pragma once

#include "checkpoint.h"

/* Boots the commit until it is clearly good or bad. One that will not build, run or come clear is
 * skipped, which is no failure. */
bool step_take(struct checkpoint *checkpoint, const char *commit);

/* For an end, which has been measured. Does nothing if the checkpoint has it. */
bool step_record_end(struct checkpoint *checkpoint, const char *commit, const char *verdict);
