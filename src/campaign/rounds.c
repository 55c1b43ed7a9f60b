#include "rounds.h"

#include <signal.h>

#include "common/memory.h"
#include "common/random.h"
#include "common/stop.h"

enum { SMALL_TABLE_ROUTES = 10000 };

struct loop {
    struct rounds *rounds;
    struct testbed *testbed;
    uint64_t random;
    struct member *order[TESTBED_LABS_MAX];
    size_t count;
    const struct member *last; /* to have had a turn */
    bool failed;
};

static void shuffle(struct loop *loop)
{
    for (size_t i = loop->count; i > 1; i--) {
        size_t other = random_below(&loop->random, i);
        struct member *member = loop->order[i - 1];
        loop->order[i - 1] = loop->order[other];
        loop->order[other] = member;
    }
}

static bool wants_turn(const struct member *member)
{
    return member->turn.state == TURN_WANTED;
}

/* A start is mostly waiting, so several may overlap. But a guest boots against deadlines, and two
 * large tables that grew together would be interleaved in memory, as no router's table is. */
static bool starts_alone(const struct member *member)
{
    return member->sets_up &&
           (member->cell.lab->boot_s > 0 || member->cell.route_count > SMALL_TABLE_ROUTES);
}

static void await_set_up(struct member *member)
{
    turn_await_end(&member->turn);
    if (member->sets_up)
        agent_pause(&member->lab->dut);
}

/* In a random order, since a router's place in memory may make a difference. */
static void set_up(struct loop *loop)
{
    struct rounds *rounds = loop->rounds;
    const struct cell *cells[TESTBED_LABS_MAX];
    size_t routers = 0;
    for (size_t i = 0; i < rounds->count; i++) {
        struct member *member = loop->order[loop->count++] = &rounds->members[i];
        member_start(member);
        if (member->sets_up)
            cells[routers++] = &member->cell;
    }
    testbed_reserve(loop->testbed, &rounds->members->cell); /* after a stop, they only finish */
    testbed_arrange(loop->testbed, cells, routers, rounds->members->repeat);

    shuffle(loop);
    struct member *starting[TESTBED_LABS_MAX];
    size_t count = 0;
    for (size_t i = 0; i < loop->count; i++) {
        struct member *member = loop->order[i];
        member->lab = loop->testbed->labs[member->router];
        member->turn.has_peers = rounds->count > 1;
        if (!wants_turn(member))
            continue;
        turn_grant(&member->turn);
        if (starts_alone(member))
            await_set_up(member);
        else
            starting[count++] = member;
    }
    while (count)
        await_set_up(starting[--count]);
}

static void give_turn(struct loop *loop, struct member *member, unsigned round)
{
    member->turn.round = round;
    member->turn.was_idle = loop->last != member;
    loop->last = member;
    for (size_t i = 0; i < loop->testbed->count; i++)
        if (loop->testbed->labs[i] != member->lab)
            agent_pause(&loop->testbed->labs[i]->dut);
    agent_resume(&member->lab->dut);
    turn_grant(&member->turn);
    turn_await_end(&member->turn);
    const struct cores *cores = &loop->testbed->cores;
    if (!member->cell.lab->file) /* a cabled DUT is another machine */
        host_speed_sample(&member->speed, cores->cpus, cores->count);
}

/* Once a record cannot be stored, the members are asked to finish as Ctrl-C would ask them. */
static void collect(struct loop *loop)
{
    if (loop->failed || loop->rounds->collect(loop->rounds, loop->rounds->context))
        return;
    loop->failed = true;
    stop_request(SIGTERM);
}

/* It is the only round of a measure with one trial, so it runs forwards in odd repeats and
 * backwards in even ones, and each record is stored at once. References go first. */
static void first_round(struct loop *loop)
{
    struct rounds *rounds = loop->rounds;
    collect(loop);
    for (int stored = false; stored <= true; stored++)
        for (size_t i = 0; i < rounds->count; i++) {
            struct member *member =
                &rounds->members[rounds->members->repeat % 2 ? i : rounds->count - 1 - i];
            if (member->is_stored == stored && wants_turn(member)) {
                give_turn(loop, member, 0);
                collect(loop);
            }
        }
}

/* Opens the barrier if nobody is still on the way to it. Returns whether a round is wanted. */
static bool open_round(struct rounds *rounds)
{
    bool wanted = false;
    for (size_t i = 0; i < rounds->count; i++)
        if (wants_turn(&rounds->members[i]))
            return true;
    for (size_t i = 0; i < rounds->count; i++)
        if (rounds->members[i].turn.state == TURN_AT_BARRIER) {
            rounds->members[i].turn.state = TURN_WANTED;
            wanted = true;
        }
    return wanted;
}

bool rounds_run(struct rounds *rounds, struct testbed *testbed)
{
    struct loop loop = {.rounds = rounds, .testbed = testbed, .random = rounds->id};
    set_up(&loop);
    first_round(&loop);
    for (unsigned round = 1; open_round(rounds); round++) {
        shuffle(&loop);
        for (size_t i = 0; i < loop.count; i++)
            if (wants_turn(loop.order[i]))
                give_turn(&loop, loop.order[i], round);
        collect(&loop);
    }
    testbed_release(testbed);
    if (loop.failed)
        stop_set_aside();
    return !loop.failed;
}
