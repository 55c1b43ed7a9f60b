/* What the generator borrows from its machine, and how that gets back however the generator ends.
 *
 * Each loan is written to a journal in /run before anything is changed. The generator holds a lock
 * on its journal, so one that is not locked has lost its owner. Such a journal is settled and
 * removed by whoever comes first: the generator as it exits, the keeper process that has waited
 * for its end, or the next generator. */
#pragma once

#include "common/json.h"

#define GIVE_BACK_OPTION "--give-back"

/* Only one process at a time borrows or gives back. Beginning settles the journals of the dead. */
bool loans_begin(void);
void loans_end(void);

/* Notes how things are before a change. `kind` is a row of loan.c's table; `state` is stolen. */
bool loan_record(const char *kind, json_t *state);
/* Gives back our own loans of one kind now. */
bool loans_settle(const char *kind);

/* If anything is still on loan, the process turns into "fwdlab-gen --give-back": the kernel takes
 * a device back only from a process that no longer maps it. */
void loans_settle_on_exit(void);

/* That command, which first waits for the owner of `journal` to end, unless it is NULL. */
bool loans_give_back(const char *journal);
