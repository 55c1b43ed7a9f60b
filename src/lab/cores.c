#include "cores.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "common/clock.h"
#include "common/file.h"
#include "common/memory.h"
#include "common/stop.h"
#include "host/progress.h"

#define CPU_FOLDER "/sys/devices/system/cpu/cpu%d/"

size_t cores_available(void)
{
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) ? 1 : (size_t)CPU_COUNT(&allowed);
}

/* No process starts on an isolated CPU, but it may go there, if its cpuset allows. */
static cpu_set_t cpus_in_reach(const struct core_wish *wish)
{
    cpu_set_t inherited, reach;
    sched_getaffinity(0, sizeof inherited, &inherited);
    reach = inherited;
    for (size_t i = 0; wish->listed && i < wish->count; i++)
        CPU_SET(wish->cpus[i], &reach);
    sched_setaffinity(0, sizeof reach, &reach);
    sched_getaffinity(0, sizeof reach, &reach);
    sched_setaffinity(0, sizeof inherited, &inherited);
    return reach;
}

bool cores_check(const struct core_wish *wish)
{
    cpu_set_t allowed = cpus_in_reach(wish);
    for (size_t i = 0; wish->listed && i < wish->count; i++)
        if (!CPU_ISSET(wish->cpus[i], &allowed))
            return fail("this machine has no CPU %d that we may use", wish->cpus[i]);
    return wish->listed || wish->count <= cores_available() ||
           fail("%zu cores were asked for, and this machine has %zu", wish->count,
                cores_available());
}

struct core_wish cores_among(const struct core_wish *wish, const struct core_wish *listed)
{
    struct core_wish chosen = wish->listed || !listed->count ? *wish : *listed;
    chosen.count = wish->count;
    return chosen;
}

json_t *cores_pack(const struct core_wish *wish)
{
    json_t *cpus = wish->listed ? json_array() : json_integer((json_int_t)wish->count);
    for (size_t i = 0; wish->listed && i < wish->count; i++)
        json_array_append_new(cpus, json_integer(wish->cpus[i]));
    return cpus;
}

static int open_lock(int cpu, const char *name)
{
    AUTO_FREE char *path = format_text(CPU_FOLDER "%s", cpu, name);
    return open(path, O_RDONLY | O_CLOEXEC);
}

static bool share_a_core(int cpu, int other)
{
    AUTO_FREE char *siblings = file_read_text(CPU_FOLDER "topology/thread_siblings", cpu);
    AUTO_FREE char *others = file_read_text(CPU_FOLDER "topology/thread_siblings", other);
    return siblings && others && strcmp(siblings, others) == 0;
}

/* How far a CPU must be from those that are taken; each level includes those before it. */
enum isolation { ANY, DISTINCT, OWN_CORE, UNCLAIMED };

static bool try_cpu(struct cores *cores, int cpu, enum isolation isolation)
{
    for (size_t i = 0; i < cores->count; i++)
        if ((isolation >= DISTINCT && cpu == cores->cpus[i]) ||
            (isolation >= OWN_CORE && share_a_core(cpu, cores->cpus[i])))
            return false;
    int claim = open_lock(cpu, "topology");
    if (flock(claim, LOCK_EX | LOCK_NB) < 0 && isolation >= UNCLAIMED) {
        close_indirect(&claim);
        return false;
    }
    cores->cpus[cores->count] = cpu;
    cores->claims[cores->count] = claim;
    cores->locks[cores->count] = isolation == ANY ? -1 : open_lock(cpu, ".");
    cores->count++;
    return true;
}

void cores_choose(struct cores *cores, const struct core_wish *wish)
{
    for (size_t i = 0; wish->listed && i < wish->count; i++)
        try_cpu(cores, wish->cpus[i], DISTINCT);
    cpu_set_t allowed;
    sched_getaffinity(0, sizeof allowed, &allowed);
    /* From the top, since interrupts and housekeeping gather on the first CPUs. */
    for (int isolation = UNCLAIMED; isolation >= ANY; isolation--)
        for (int cpu = CPU_SETSIZE - 1; cpu >= 0 && cores->count < wish->count; cpu--)
            if (CPU_ISSET(cpu, &allowed))
                try_cpu(cores, cpu, (enum isolation)isolation);
}

void cores_release(struct cores *cores)
{
    for (size_t i = 0; i < cores->count; i++) {
        close_indirect(&cores->claims[i]);
        close_indirect(&cores->locks[i]);
    }
    *cores = (struct cores){0};
}

static bool lock_cpu(int lock, int cpu)
{
    if (flock(lock, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK)
        return true;
    static bool told;
    if (!told)
        progress_notice(
            "waiting for CPU %d, which another run of fwdlab is using; the two take turns", cpu);
    told = true;
    progress_activity("waiting for CPU %d", cpu);
    return (!stop_requested() && flock(lock, LOCK_EX) == 0) || fail("interrupted");
}

bool cores_lock(struct cores *cores)
{
    /* Every run locks its CPUs from the highest down, so that no two wait for each other. */
    for (int cpu = CPU_SETSIZE - 1; cpu >= 0; cpu--)
        for (size_t i = 0; i < cores->count; i++)
            if (cores->cpus[i] == cpu && !lock_cpu(cores->locks[i], cpu))
                return false;
    return true;
}

void cores_unlock(struct cores *cores)
{
    for (size_t i = 0; i < cores->count; i++)
        flock(cores->locks[i], LOCK_UN);
}
