#include "churn.h"

#include <stdlib.h>

#include "common/cpu.h"
#include "common/memory.h"
#include "common/stop.h"
#include "routes.h"

static struct churn {
    struct route_message addition, withdrawal;
    struct prefix *prefixes; /* NULL while it does not run */
    size_t count;
    int cpu;
    double rate_per_s;
    pthread_t thread;
    sem_t ending;
    int64_t changes, elapsed_ns;
    char *failure;
} churn;

/* Even changes withdraw a prefix, and odd ones bring it back. */
static bool change(int descriptor, int64_t number)
{
    return route_send(descriptor, number % 2 ? &churn.addition : &churn.withdrawal,
                      &churn.prefixes[(size_t)number / 2 % churn.count], 1);
}

/* A change that is overdue is made without a system call in between. */
static bool ends_within(int64_t wait_ns)
{
    return stop_requested() ||
           (wait_ns > 0 ? semaphore_wait(&churn.ending, wait_ns) : sem_trywait(&churn.ending) == 0);
}

static void *keep_changing(void *unused)
{
    AUTO_CLOSE int descriptor = route_socket();
    struct cpu_standing standing = cpu_standing();
    bool working = cpu_dedicate(0, churn.cpu);
    int64_t start_ns = now_ns(), wait_ns = 0;
    while (working && !ends_within(wait_ns)) {
        working = change(descriptor, churn.changes++);
        wait_ns = start_ns + (int64_t)((double)churn.changes / churn.rate_per_s * 1e9) - now_ns();
    }
    churn.elapsed_ns = now_ns() - start_ns;
    if (!working || (churn.changes % 2 && !change(descriptor, churn.changes)))
        churn.failure = format_text("%s", failure_message());
    cpu_restore(&standing);
    return unused;
}

/* The attached prefixes are installed ones, in the order in which to change them. */
json_t *op_churn(const struct message *request)
{
    size_t count = request->attachment.bytes / sizeof(struct prefix);
    if (churn.prefixes || !count)
        return result_of(fail("routes are changing already, or none were given"));
    churn = (struct churn){.count = count};
    if (!unpack(request->body, "{s:i, s:F}", "cpu", &churn.cpu, "rate_per_s", &churn.rate_per_s) ||
        !route_unpack(&churn.addition, request->body))
        return NULL;
    churn.withdrawal = route_withdrawal(&churn.addition);
    churn.prefixes = memcpy(allocate(count, sizeof(struct prefix)), request->attachment.data,
                            count * sizeof(struct prefix));
    sem_init(&churn.ending, 0, 0);
    thread_start(&churn.thread, keep_changing, NULL);
    return json_object();
}

/* The table is whole again when this returns. */
json_t *op_churn_end(const struct message *request)
{
    (void)request;
    if (!churn.prefixes)
        return result_of(fail("no routes are changing"));
    sem_post(&churn.ending);
    pthread_join(churn.thread, NULL);
    free(churn.prefixes);
    churn.prefixes = NULL;
    AUTO_FREE char *failure = churn.failure;
    if (failure)
        return result_of(fail("%s", failure));
    return json_pack("{s:I, s:I}", "changes", (json_int_t)churn.changes, "elapsed_ns",
                     (json_int_t)churn.elapsed_ns);
}
