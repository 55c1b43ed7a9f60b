#include "destinations.h"

#include <stdlib.h>

#include "common/memory.h"
#include "common/random.h"
#include "host/progress.h"
#include "routes/depth.h"
#include "routes/listed.h"
#include "routes/misses.h"

/* Well within the 30 s for which Linux tracks an idle UDP flow. */
#define FLOWS_REMEMBERED_NS (10 * SECOND_NS)
#define INDEXING_NS_PER_BYTE 20 /* at worst */

static struct table copy_of(int family, const struct prefix *prefixes, size_t count)
{
    struct table copy = {
        .family = family, .prefixes = allocate(count, sizeof *prefixes), .count = count};
    memcpy(copy.prefixes, prefixes, count * sizeof *prefixes);
    return copy;
}

static struct table one_routed_address(const struct table *table, const struct space *space,
                                       uint64_t seed)
{
    const struct prefix *prefix = &table->prefixes[random_below(&seed, table->count)];
    struct prefix_set set = prefix_set_make(table->family, prefix, 1, 0);
    AUTO_FREE struct sampler *sampler = allocate(1, sizeof *sampler);
    sampler_init(sampler, &set, space, &(struct sampler_options){.seed = seed, .hits = 1});
    struct address_batch batch;
    sampler_draw(sampler, (uint32_t[BATCH]){0}, 1, NULL, batch.words);
    prefix_set_free(&set);
    struct prefix address = {.length = (uint8_t)family_bits(table->family)};
    for (size_t word = 0; word < address_words(table->family); word++)
        memcpy(&address.address[4 * word], &batch.words[word][0], 4);
    return copy_of(table->family, &address, 1);
}

static struct table routed_prefixes(const struct lab *lab, const struct cell *cell,
                                    const struct traffic *traffic)
{
    const struct table *table = &lab->table;
    struct prefix hosts[SILENT_HOST_PREFIXES];
    switch (traffic->destination.kind) {
    case DESTINATION_NEIGHBORS:
        space_silent_hosts(&lab->space, hosts);
        return copy_of(table->family, hosts, COUNT_OF(hosts));
    case DESTINATION_ON_LINK:
        hosts[0] = space_answered_hosts(&lab->space);
        return copy_of(table->family, hosts, 1);
    case DESTINATION_VALID:
        return one_routed_address(table, &lab->space, cell->table.seed);
    case DESTINATION_RANDOM:
        return copy_of(table->family, &lab->space.range, 1);
    case DESTINATION_DEEPEST:
        return table_deepest(table, &lab->space);
    default:
        return copy_of(table->family, table->prefixes, table->count);
    }
}

static bool find_misses(const struct table *table, const struct cell *cell, struct table *misses)
{
    struct space space = space_make(table->family, cell->table.folded);
    return table_misses(table, &space, cell->table.seed, misses) ||
           fail_context("hits=%s", json_string_value(json_object_get(cell->params, "hits")));
}

bool destinations_need_misses(const struct cell *cell)
{
    return cell->traffic.hits < 1 || (cell->measure->floods && cell->flood.hits < 1);
}

bool destinations_check(const struct cell *cell)
{
    AUTO(table_free) struct table table = {0};
    AUTO(table_free) struct table misses = {0};
    return !destinations_need_misses(cell) ||
           (table_load(&cell->table, &table) && find_misses(&table, cell, &misses));
}

/* Sources that get replies are routed back, which must draw no other frame there. */
static bool check_apart(const struct lab *lab, const struct table *sources,
                        const struct table *destinations)
{
    const struct prefix *shared = listed_first_inside(&lab->table, sources)
                                      ?: listed_first_inside(sources, destinations)
                                      ?: listed_first_inside(destinations, sources);
    char text[PREFIX_TEXT_BYTES];
    return !shared ||
           fail("replies need src to lie apart from the table's routes and from dst, and "
                "%s (folded) is in both; give src or dst another prefix",
                prefix_format(shared, sources->family, text));
}

static bool load_sources(struct lab *lab, const struct cell *cell, const struct traffic *traffic,
                         const struct table *destinations, struct agent *agent, unsigned stream)
{
    AUTO(table_free) struct table sources = {0};
    return listed_load(traffic->source.list, &cell->table, &sources) &&
           (!cell->replies || !(cell->lab->capabilities & CAN_CONFIGURE) ||
            check_apart(lab, &sources, destinations)) &&
           send_sources(agent, stream, &sources);
}

static bool send_prefixes(struct lab *lab, const struct cell *cell, const struct traffic *traffic,
                          struct agent *agent, unsigned stream)
{
    const char *list = traffic->destination.list;
    AUTO(table_free)
    struct table prefixes = list ? (struct table){0} : routed_prefixes(lab, cell, traffic);
    if ((list && !listed_load(list, &cell->table, &prefixes)) ||
        (traffic->source.list && !load_sources(lab, cell, traffic, &prefixes, agent, stream)))
        return false;
    if (traffic->destination.kind == DESTINATION_ZIPF)
        table_shuffle(&prefixes, cell->table.seed); /* a prefix's place is its rank */
    AUTO(table_free) struct table misses = {0};
    if (traffic->hits < 1) {
        if (!find_misses(&lab->table, cell, &misses))
            return false;
        prefixes.prefixes =
            reallocate(prefixes.prefixes, prefixes.count + misses.count, sizeof(struct prefix));
        memcpy(prefixes.prefixes + prefixes.count, misses.prefixes,
               misses.count * sizeof(struct prefix));
        prefixes.count += misses.count;
    }
    return send_destinations(agent, stream, &prefixes, misses.count);
}

char *destinations_identity(const struct cell *cell, const struct traffic *traffic)
{
    return format_text("%s %d %d %s\n%s", cell->table_identity, traffic->destination.kind,
                       traffic->hits < 1, traffic->source.list ?: "",
                       traffic->destination.list ?: "");
}

static bool load_stream(struct lab *lab, const struct cell *cell, const struct traffic *traffic,
                        struct agent *agent, unsigned stream)
{
    char **loaded = &lab->destinations_identity[stream];
    AUTO_FREE char *identity = destinations_identity(cell, traffic);
    if (*loaded && strcmp(identity, *loaded) == 0)
        return true;
    free(*loaded);
    *loaded = send_prefixes(lab, cell, traffic, agent, stream) ? format_text("%s", identity) : NULL;
    return *loaded;
}

static bool load_way_back(struct lab *lab, struct agent *agent)
{
    struct prefix home = space_host(&lab->space, SIDE_IN, HOST_TESTER);
    free(lab->destinations_identity[1]);
    lab->destinations_identity[1] = NULL;
    return send_destinations(
        agent, 1, &(struct table){.family = lab->space.family, .prefixes = &home, .count = 1}, 0);
}

static bool load_recording(struct lab *lab, const struct cell *cell)
{
    const struct replay *replay = cell_replay(cell, lab->space.family);
    if (!replay || replay == lab->recording)
        return replay;
    progress_activity("loading %s", cell->replay);
    lab->tester.channel.attached_file = replay->file;
    json_auto_t *result = agent_request(
        &lab->tester,
        (struct request){"recording",
                         json_pack("{s:I, s:I}", "packets", (json_int_t)replay->packets, "unsigned",
                                   (json_int_t)replay->unsigned_packets),
                         replay->recording,
                         (int64_t)replay->recording.bytes * INDEXING_NS_PER_BYTE});
    lab->tester.channel.attached_file = 0;
    lab->recording = result ? replay : NULL;
    return result;
}

bool destinations_load(struct lab *lab, const struct cell *cell, struct agent *agent)
{
    if (!load_stream(lab, cell, &cell->traffic, agent, 0) ||
        (cell->replay && !load_recording(lab, cell)))
        return false;
    if (cell->measure->floods)
        return load_stream(lab, cell, &cell->flood, agent, 1);
    return !cell->both_ways || cell->replies || agent != &lab->tester || load_way_back(lab, agent);
}

static struct prefix sources_of(const struct lab *lab, const struct traffic *traffic)
{
    return traffic->source.kind == SOURCE_RANDOM ? lab->space.range
                                                 : space_host(&lab->space, SIDE_IN, HOST_TESTER);
}

struct stream_request stream_of(struct measurement *measurement, const struct traffic *traffic)
{
    const struct cell *cell = measurement->cell;
    uint64_t state = cell->table.seed;
    /* Flows stay the same from trial to trial, so that a warm-up can establish them. */
    uint64_t series =
        traffic->shape.flows ? (uint64_t)(traffic == &cell->flood) << 40 : measurement->trials;
    measurement->trials++;
    bool forgets = !measurement->flows_since_ns ||
                   now_ns() - measurement->flows_since_ns > FLOWS_REMEMBERED_NS;
    measurement->flows_since_ns = forgets ? now_ns() : measurement->flows_since_ns;
    return (struct stream_request){
        .shape = traffic->shape,
        .replay = cell->replay && traffic == &cell->traffic,
        .replay_speed = cell->replay_speed,
        .pattern = traffic->pattern,
        .links = cell->links,
        .forgets = forgets || cell->measure->floods,
        .listed_sources = traffic->source.list,
        .sources = sources_of(measurement->lab, traffic),
        .destinations = {random_next(&state) + series,
                         traffic->destination.kind == DESTINATION_ZIPF, traffic->hits},
    };
}

const struct replay *cell_replay(const struct cell *cell, int family)
{
    return replay_load(&(struct replay_request){
        cell->replay, space_make(family, cell->table.folded), cell->lab->frame_bytes_max});
}
