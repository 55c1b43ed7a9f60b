#include "testbed.h"

#include <stdlib.h>
#include <string.h>

#include "common/memory.h"
#include "common/stop.h"
#include "model/lab_file.h"

/* How much of a standing lab serves a cell, from the least to the most. */
enum reuse { REUSE_NOTHING, REUSE_PORTS, REUSE_BOOT, REUSE_ROUTER };

/* The CPUs of this machine that a cell takes. A tester that chooses its own takes none here. */
static struct core_wish local_cores(const struct cell *cell)
{
    const struct lab_file *file = cell->lab->file;
    if (cell->counts_instructions) /* it has no tester */
        return (struct core_wish){.count = 1};
    if (!file)
        return cell->lab->capabilities & CAN_CONFIGURE ? (struct core_wish){.count = CORE_ROLES}
                                                       : cell->tester_cores;
    struct core_wish wish = cores_among(&cell->tester_cores, &file->tester.cores);
    return wish.listed && !file->tester.ssh ? wish : (struct core_wish){0};
}

static bool same_wish(const struct core_wish *first, const struct core_wish *second)
{
    return first->count == second->count && first->listed == second->listed &&
           memcmp(first->cpus, second->cpus, sizeof first->cpus) == 0;
}

bool testbed_reserve(struct testbed *testbed, const struct cell *cell)
{
    struct core_wish wish = local_cores(cell);
    if (cell->lab != testbed->kind)
        testbed_free(testbed);
    if (!testbed->kind || !same_wish(&wish, &testbed->wish)) {
        cores_release(&testbed->cores);
        cores_choose(&testbed->cores, &wish);
    }
    testbed->kind = cell->lab;
    testbed->wish = wish;
    return cores_lock(&testbed->cores);
}

void testbed_release(struct testbed *testbed)
{
    cores_unlock(&testbed->cores);
}

/* Two routers that are set up alike still differ by a constant, and so do two guests and two
 * testers. Only new ones for each repeat bring that into the interval. */
static enum reuse reuse_of(const struct lab *lab, const struct cell *cell, bool is_new_repeat,
                           bool is_alone)
{
    bool renews = is_new_repeat && !cell->counts_instructions;
    bool has_router = cell->lab->capabilities & CAN_CONFIGURE;
    if (!lab_is_booted_for(lab, cell) || (renews && !is_alone))
        return cell->lab->file ? REUSE_PORTS : REUSE_NOTHING;
    return lab_must_restart(lab->identity, cell) || (renews && has_router) ? REUSE_BOOT
                                                                           : REUSE_ROUTER;
}

struct clearing {
    struct lab *lab;
    enum reuse reuse;
    pthread_t thread;
};

static void *clear(void *argument)
{
    const struct clearing *clearing = argument;
    if (clearing->reuse == REUSE_NOTHING) {
        lab_free(clearing->lab);
        free(clearing->lab);
    } else if (clearing->reuse != REUSE_ROUTER) {
        lab_stop(clearing->lab);
    }
    return NULL;
}

void testbed_arrange(struct testbed *testbed, const struct cell *const *cells, size_t count,
                     unsigned repeat)
{
    struct clearing old[TESTBED_LABS_MAX];
    size_t old_count = testbed->count;
    for (size_t i = 0; i < old_count; i++)
        old[i] = (struct clearing){.lab = testbed->labs[i]};
    memset(testbed->labs, 0, sizeof testbed->labs);
    for (enum reuse reuse = REUSE_ROUTER; reuse > REUSE_NOTHING; reuse--)
        for (size_t i = 0; i < count; i++)
            for (size_t j = 0; j < old_count && !testbed->labs[i]; j++)
                if (old[j].reuse == REUSE_NOTHING &&
                    reuse_of(old[j].lab, cells[i], repeat != testbed->repeat, count == 1) ==
                        reuse) {
                    old[j].reuse = reuse;
                    testbed->labs[i] = old[j].lab;
                }

    /* Taking a lab down is mostly waiting for the kernel, so all do it at once. */
    for (size_t i = 0; i < old_count; i++)
        thread_start(&old[i].thread, clear, &old[i]);
    for (size_t i = 0; i < old_count; i++)
        pthread_join(old[i].thread, NULL);

    for (size_t i = 0; i < count; i++) {
        if (!testbed->labs[i])
            testbed->labs[i] = allocate(1, sizeof(struct lab));
        testbed->labs[i]->cores = testbed->cores;
    }
    testbed->count = count;
    testbed->repeat = repeat;
}

void testbed_free(struct testbed *testbed)
{
    testbed_arrange(testbed, NULL, 0, 0);
    if (testbed->kind && testbed->kind->finish)
        testbed->kind->finish(testbed->kind);
    cores_release(&testbed->cores);
    *testbed = (struct testbed){0};
}
