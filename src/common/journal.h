/* The undo journal: what an agent has changed on its machine, and how that is undone however the
 * agent ends.
 *
 * Each change is written to a file in /run before it is made. The agent holds a lock on that file,
 * so one that is not locked has lost its owner. Such a journal is undone and removed by whoever
 * comes first: the watchdog, a fork of the agent that has waited for its end, or the next agent. */
#pragma once

#include <stddef.h>

#include "json.h"

/* `run` does no harm if the change was never made, or has been undone. An entry for which it fails
 * stays in the journal for the next attempt, unless it is to be tried only `once`. */
struct undo {
    const char *kind;
    bool (*run)(const json_t *state);
    bool once;
};

/* Journals belong to one program and to the network namespace in which it calls this. */
void journal_init(const char *program, const struct undo *undos, size_t count);

/* Only one process at a time takes NICs or gives them back. Locking undoes the journals of the
 * dead, and warns of what it cannot undo. */
bool journal_lock(void);
void journal_unlock(void);
/* The same as a program's last deed, which no signal but SIGKILL ends. Fails if anything stays. */
bool journal_recover(void);

/* Notes how things are before a change, and steals `state`. The first entry starts the watchdog,
 * which has the agent's memory and descriptors as they are then. */
bool journal_record(const char *kind, json_t *state);
/* For a change that turned out to be none. */
void journal_drop_last(void);
bool journal_is_open(void);

/* Undoes our own entries of one kind, or with NULL all of them, newest first. It goes on past one
 * that fails, and reports that on standard error. */
bool journal_undo(const char *kind);

/* The undoing of writes to /proc and /sys. `texts` maps each path to what it held. */
bool journal_undo_writes(const json_t *texts);
