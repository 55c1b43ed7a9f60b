#include "speed.h"

#include <gsl/gsl_statistics_double.h>
#include <math.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

#include "common/clock.h"

/* Each probe is the median of several timings, so that an interrupt spoils none. */
enum { TIMINGS = 9, NOP_BLOCKS = 1000, BLOCK_NOPS = 256, ROUND_TRIPS = 100 };
enum { SPINS_FOR_A_CLOCK_READ = 4096 };
#define GIVE_UP_NS (20 * MILLISECOND_NS)

/* Aligned to two cache lines, since CPUs fetch them in pairs. */
struct shared_line {
    _Alignas(128) atomic_uint value;
};

struct prober {
    unsigned place;            /* 0 or 1 */
    struct shared_line *lines; /* one for each timing; NULL with a single CPU */
    int64_t deadline_ns;
    double ns[SPEED_PROBES]; /* 0 where not measured */
};

/* NOPs are limited only by how many instructions the core takes in a cycle. So they follow its
 * clock, and take twice as long while its other hardware thread is busy. */
static double time_nops(void)
{
    int64_t start_ns = now_ns();
    for (int i = 0; i < NOP_BLOCKS; i++)
        __asm__ volatile(".rept %c0\nnop\n.endr" : : "i"(BLOCK_NOPS));
    return (double)(now_ns() - start_ns) / (NOP_BLOCKS * BLOCK_NOPS);
}

/* The two threads count up in turn. Returns 0 if the other one stays away. */
static double time_round_trips(const struct prober *prober, struct shared_line *line)
{
    int64_t start_ns = now_ns();
    for (unsigned turn = prober->place; turn < 2 * ROUND_TRIPS; turn += 2) {
        for (unsigned spins = 1; atomic_load(&line->value) != turn; spins++)
            if (spins % SPINS_FOR_A_CLOCK_READ == 0 && now_ns() > prober->deadline_ns)
                return 0;
        atomic_store_explicit(&line->value, turn + 1, memory_order_release);
    }
    return (double)(now_ns() - start_ns) / ROUND_TRIPS;
}

/* The round trips come first: they leave both threads in step, as a tester and a router are. */
static void *probe(void *argument)
{
    struct prober *prober = argument;
    double ns[TIMINGS];
    size_t done = 0;
    for (; prober->lines && done < TIMINGS; done++) {
        ns[done] = time_round_trips(prober, &prober->lines[done]);
        if (ns[done] == 0)
            break;
    }
    prober->ns[PROBE_ROUND_TRIP] = done == TIMINGS ? gsl_stats_median(ns, 1, TIMINGS) : 0;
    for (size_t i = 0; i < TIMINGS; i++)
        ns[i] = time_nops();
    prober->ns[PROBE_NOP] = gsl_stats_median(ns, 1, TIMINGS);
    return NULL;
}

static bool start_on(int cpu, struct prober *prober, pthread_t *thread)
{
    cpu_set_t set;
    CPU_ZERO(&set);
    CPU_SET(cpu, &set);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    bool started = pthread_attr_setaffinity_np(&attributes, sizeof set, &set) == 0 &&
                   pthread_create(thread, &attributes, probe, prober) == 0;
    pthread_attr_destroy(&attributes);
    return started;
}

void host_speed_sample(struct host_speed *speed, const int *cpus, size_t count)
{
    bool has_pair = count > 1 && cpus[0] != cpus[1];
    struct shared_line lines[TIMINGS] = {0};
    struct prober probers[2];
    pthread_t threads[2];
    unsigned started = 0;
    for (; started < (count > 0) + (unsigned)has_pair; started++) {
        probers[started] =
            (struct prober){started, has_pair ? lines : NULL, .deadline_ns = now_ns() + GIVE_UP_NS};
        if (!start_on(cpus[started], &probers[started], &threads[started]))
            break;
    }
    for (unsigned i = 0; i < started; i++) {
        pthread_join(threads[i], NULL);
        for (size_t kind = 0; kind < SPEED_PROBES; kind++)
            if (probers[i].ns[kind] > 0) {
                speed->counts[kind]++;
                speed->log_sums[kind] += log(probers[i].ns[kind]);
            }
    }
}

static json_t *mean_of(const struct host_speed *speed, enum speed_probe kind)
{
    unsigned count = speed->counts[kind];
    return count ? json_real(exp(speed->log_sums[kind] / count)) : json_null();
}

json_t *host_speed_pack(const struct host_speed *speed)
{
    if (!speed->counts[PROBE_NOP])
        return NULL;
    return json_pack("{s:o, s:o}", "nop_ns", mean_of(speed, PROBE_NOP), "round_trip_ns",
                     mean_of(speed, PROBE_ROUND_TRIP));
}
