#include "destinations.h"

#include <stdlib.h>

#include "common/memory.h"
#include "common/random.h"
#include "lab/tester.h"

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
    sampler_draw(sampler, (uint32_t[BATCH]){0}, 1, NULL, &batch);
    prefix_set_free(&set);
    struct prefix address = {.length = (uint8_t)family_bits(table->family)};
    for (size_t word = 0; word < address_words(table->family); word++)
        memcpy(&address.address[4 * word], &batch.words[word][0], 4);
    return copy_of(table->family, &address, 1);
}

static struct table routed_prefixes(const struct lab *lab, const struct cell *cell)
{
    const struct table *table = &lab->table;
    switch (cell->traffic.destination) {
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

bool destinations_check(const struct cell *cell)
{
    AUTO(table_free) struct table table = {0};
    AUTO(table_free) struct table misses = {0};
    return cell->traffic.hits == 1 ||
           (table_load(&cell->table, &table) && find_misses(&table, cell, &misses));
}

static bool send_prefixes(struct lab *lab, const struct cell *cell, struct agent *agent)
{
    AUTO(table_free) struct table prefixes = routed_prefixes(lab, cell);
    if (cell->traffic.destination == DESTINATION_ZIPF)
        table_shuffle(&prefixes, cell->table.seed); /* a prefix's place is its rank */
    AUTO(table_free) struct table misses = {0};
    if (cell->traffic.hits < 1) {
        if (!find_misses(&lab->table, cell, &misses))
            return false;
        prefixes.prefixes =
            reallocate(prefixes.prefixes, prefixes.count + misses.count, sizeof(struct prefix));
        memcpy(prefixes.prefixes + prefixes.count, misses.prefixes,
               misses.count * sizeof(struct prefix));
        prefixes.count += misses.count;
    }
    return send_destinations(agent, &prefixes, misses.count);
}

bool destinations_load(struct lab *lab, const struct cell *cell, struct agent *agent)
{
    AUTO_FREE char *identity = format_text("%s %d %d", cell->table_identity,
                                           cell->traffic.destination, cell->traffic.hits < 1);
    if (lab->destinations_identity && strcmp(identity, lab->destinations_identity) == 0)
        return true;
    free(lab->destinations_identity);
    lab->destinations_identity =
        send_prefixes(lab, cell, agent) ? format_text("%s", identity) : NULL;
    return lab->destinations_identity;
}

struct sampler_options destinations_next(struct measurement *measurement)
{
    const struct cell *cell = measurement->cell;
    uint64_t state = cell->table.seed;
    return (struct sampler_options){.seed = random_next(&state) + measurement->trials++,
                                    .zipf = cell->traffic.destination == DESTINATION_ZIPF,
                                    .hits = cell->traffic.hits};
}

struct prefix sources_of(const struct measurement *measurement)
{
    const struct space *space = &measurement->lab->space;
    return measurement->cell->traffic.source == SOURCE_RANDOM
               ? space->range
               : space_host(space, SIDE_IN, HOST_TESTER);
}
