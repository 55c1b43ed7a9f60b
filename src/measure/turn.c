#include "turn.h"

#include <errno.h>
#include <unistd.h>

void turn_init(struct turn *turn)
{
    *turn = (struct turn){0};
    sem_init(&turn->granted, 0, 0);
    sem_init(&turn->ended, 0, 0);
}

void turn_grant(struct turn *turn)
{
    sem_post(&turn->granted);
}

/* It needs no deadline: every wait within a turn has one. */
void turn_await_end(struct turn *turn)
{
    (void)TEMP_FAILURE_RETRY(sem_wait(&turn->ended));
}

void turn_end(struct turn *turn, enum turn_state state)
{
    turn->state = state;
    sem_post(&turn->ended);
    if (state != TURN_FINISHED)
        (void)TEMP_FAILURE_RETRY(sem_wait(&turn->granted));
}
