/* The measurements of a group run in a thread each, and only one at a time: a round gives each a
 * turn. So a measure is straight-line code, which says where another router may have the CPUs. */
#pragma once

#include <semaphore.h>
#include <stdbool.h>

enum turn_state {
    TURN_WANTED,
    TURN_AT_BARRIER, /* it wants none until every other is here too, or has finished */
    TURN_FINISHED,
};

struct turn {
    sem_t granted, ended;
    enum turn_state state;
    unsigned round; /* that the turn belongs to */
    bool has_peers; /* there are other measurements in the group */
    bool was_idle;  /* one of those has run since this one's last turn */
};

void turn_init(struct turn *turn);

/* For the loop of rounds: lets the measurement run, and waits until it stops again. */
void turn_grant(struct turn *turn);
void turn_await_end(struct turn *turn);

/* For the measurement: ends its turn and, unless it has finished, waits for the next. */
void turn_end(struct turn *turn, enum turn_state state);
