#include "lookup.h"

#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <math.h>
#include <net/ethernet.h>
#include <net/if.h>
#include <sys/param.h>

#include "bpf/lookup.h"
#include "common/cpu.h"
#include "common/marks.h"
#include "common/memory.h"
#include "common/stop.h"
#include "packet/addresses.h"

#ifdef __x86_64__
#define READ_TSC() ((double)__builtin_ia32_rdtsc())
#else
#define READ_TSC() NAN
#endif

enum { DURATION_NS_MAX = 1 << 16, ROUNDS_FOR_EACH_HARNESS_ROUND = 8 };

extern const unsigned char lookup_object[];
extern const size_t lookup_object_bytes;

struct tally {
    uint64_t counts[DURATION_NS_MAX + 1]; /* the last holds all that took longer */
    uint64_t hits;
    uint32_t max_ns;
};

struct bench {
    struct address_pair addresses;
    uint32_t number, flows;
    int passes; /* each lookup is done this often, and its least duration kept */
    struct lookup_round round;
    struct tally lookups, harness;
};

static struct address_sets addresses;
static struct bpf_object *object;

void lookup_release(void)
{
    bpf_object__close(object);
    address_sets_free(&addresses);
}

json_t *op_destinations(const struct message *request)
{
    return result_of(address_sets_load(&addresses, request));
}

const struct address_sets *lookup_addresses(void)
{
    return &addresses;
}

static bool load_program(void)
{
    if (object)
        return true;
    libbpf_set_print(NULL);
    object = bpf_object__open_mem(lookup_object, lookup_object_bytes, NULL);
    if (object && bpf_object__load(object) == 0)
        return true;
    failure_set("the kernel did not load a BPF program that calls bpf_fib_lookup (Linux 4.18 or "
                "later, with CONFIG_BPF_SYSCALL): %m. On any kernel, measure=load "
                "clock=instructions profile=on counts the lookup's share of a packet");
    failure_mark(FAILURE_UNSUPPORTED);
    bpf_object__close(object);
    object = NULL;
    return false;
}

static void draw_round(struct bench *bench)
{
    for (size_t done = 0; done < ROUND_LOOKUPS; done += BATCH) {
        uint32_t numbers[BATCH];
        struct address_batch source, destination;
        for (size_t i = 0; i < BATCH; i++)
            numbers[i] = bench->flows ? bench->number++ % bench->flows : bench->number++;
        sampler_draw(&bench->addresses.source, numbers, BATCH, NULL, source.words);
        sampler_draw(&bench->addresses.destination, numbers, BATCH, NULL, destination.words);
        for (size_t i = 0; i < BATCH; i++)
            for (size_t word = 0; word < address_words(addresses.destinations.family); word++) {
                bench->round.lookups[done + i].source[word] = source.words[word][i];
                bench->round.lookups[done + i].destination[word] = destination.words[word][i];
            }
    }
}

static bool run_pass(struct lookup_round *round, int family, const char *name)
{
    static const uint8_t frame[ETH_ZLEN];
    const uint32_t key = 0;
    int map = bpf_object__find_map_fd_by_name(object, "rounds");
    int program = bpf_program__fd(bpf_object__find_program_by_name(object, name));
    LIBBPF_OPTS(bpf_test_run_opts, options, .data_in = frame, .data_size_in = sizeof frame,
                .repeat = ROUND_LOOKUPS);
    round->family = (uint32_t)family;
    if (bpf_map_update_elem(map, &key, round, BPF_ANY) ||
        bpf_prog_test_run_opts(program, &options) || bpf_map_lookup_elem(map, &key, round))
        return fail("BPF_PROG_TEST_RUN failed: %m");
    return true;
}

static bool run_round(struct bench *bench, int family, struct tally *tally)
{
    struct lookup_round *round = &bench->round;
    uint32_t least_ns[ROUND_LOOKUPS];
    memset(least_ns, 0xff, sizeof least_ns);
    for (int pass = 0; pass < bench->passes; pass++) {
        if (!run_pass(round, family, bench->passes > 1 ? "count_lookup" : "time_lookup"))
            return false;
        for (size_t i = 0; i < ROUND_LOOKUPS; i++)
            least_ns[i] = MIN(least_ns[i], round->lookups[i].duration_ns);
    }
    for (size_t i = 0; i < ROUND_LOOKUPS; i++) {
        const struct lookup *lookup = &round->lookups[i];
        if (family != AF_UNSPEC &&
            (lookup->result < 0 || lookup->result == BPF_FIB_LKUP_RET_FWD_DISABLED))
            return fail("bpf_fib_lookup did no lookup: %s",
                        lookup->result < 0 ? strerror(-lookup->result) : "forwarding is off");
        tally->counts[MIN(least_ns[i], DURATION_NS_MAX)]++;
        tally->max_ns = MAX(tally->max_ns, least_ns[i]);
        tally->hits += lookup->result == BPF_FIB_LKUP_RET_SUCCESS ||
                       lookup->result == BPF_FIB_LKUP_RET_NO_NEIGH;
    }
    return true;
}

/* Rounds of the bare harness are mixed in, so that both see the same clock speed. */
static bool run_for(struct bench *bench, int64_t duration_ns)
{
    memset(&bench->lookups, 0, sizeof bench->lookups);
    memset(&bench->harness, 0, sizeof bench->harness);
    int64_t end_ns = now_ns() + duration_ns;
    do {
        for (int i = 0; i < ROUNDS_FOR_EACH_HARNESS_ROUND; i++) {
            MARK(MARK_WORK);
            draw_round(bench);
            if (!run_round(bench, socket_family(addresses.destinations.family), &bench->lookups))
                return false;
        }
        MARK(MARK_HARNESS);
        if (!run_round(bench, AF_UNSPEC, &bench->harness))
            return false;
    } while (now_ns() < end_ns && !stop_requested());
    return true;
}

/* [[nanoseconds, count], ...] in ascending order. */
static json_t *tally_report(const struct tally *tally)
{
    json_t *pairs = json_array();
    for (int ns = 0; ns <= DURATION_NS_MAX; ns++)
        if (tally->counts[ns])
            json_array_append_new(pairs, json_pack("[i, I]", ns, (json_int_t)tally->counts[ns]));
    return pairs;
}

static json_t *measure(struct bench *bench, int64_t warmup_ns, int64_t duration_ns)
{
    bench->round.ifindex = if_nametoindex("in");
    bench->number = UINT32_C(1) << 31; /* so that the warm-up has addresses of its own */
    if (warmup_ns && !run_for(bench, warmup_ns))
        return NULL;
    bench->number = 0;
    int64_t start_ns = now_ns();
    double start_tsc = READ_TSC();
    if (!run_for(bench, duration_ns))
        return NULL;
    double cycles_per_ns = (READ_TSC() - start_tsc) / (double)(now_ns() - start_ns);
    return json_pack("{s:o, s:o, s:I, s:I, s:o}", "lookups", tally_report(&bench->lookups),
                     "harness", tally_report(&bench->harness), "hits",
                     (json_int_t)bench->lookups.hits, "max_ns", (json_int_t)bench->lookups.max_ns,
                     "cycles_per_ns", json_measured(cycles_per_ns));
}

json_t *op_lookup(const struct message *request)
{
    int cpu, family, folded;
    json_int_t warmup_ns, duration_ns;
    if (!unpack(request->body, "{s:i, s:i, s:b, s:I, s:I}", "cpu", &cpu, "family", &family,
                "folded", &folded, "warmup_ns", &warmup_ns, "duration_ns", &duration_ns))
        return NULL;
    struct space space = space_make(family, folded);
    AUTO_FREE struct bench *bench = allocate(1, sizeof *bench);
    bench->flows = (uint32_t)json_get_count(request->body, "flows");
    bench->passes = (int)MAX(1, json_get_count(request->body, "passes"));
    if (!address_pair_unpack(&bench->addresses, request->body, &addresses, &space))
        return NULL;
    struct cpu_standing standing = cpu_standing();
    json_t *result =
        load_program() && cpu_dedicate(0, cpu) ? measure(bench, warmup_ns, duration_ns) : NULL;
    cpu_restore(&standing);
    prefix_set_free(&bench->addresses.sources);
    return result;
}
