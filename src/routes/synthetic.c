#include "synthetic.h"

#include <unistd.h>

#include "common/memory.h"
#include "common/text.h"
#include "subdivide.h"

/* Prefixes of each length in a million of the Internet's, rounded. IPv4 stops at /28 and IPv6 at
 * /64, so that folding drops no bits and merges nothing. */
static const struct length_weight view4_lengths[] = {
    {8, 18},      {9, 14},      {10, 42},     {11, 110},   {12, 330},   {13, 640},   {14, 1300},
    {15, 2300},   {16, 15000},  {17, 9100},   {18, 15300}, {19, 27600}, {20, 47200}, {21, 56300},
    {22, 120400}, {23, 107000}, {24, 596300}, {25, 22},    {26, 3},     {27, 12},    {28, 1000}};
static const struct length_weight view6_lengths[] = {
    {20, 110},   {22, 60},    {24, 240},    {26, 140},   {27, 120},    {28, 1200},  {29, 27300},
    {30, 4100},  {31, 1800},  {32, 140800}, {33, 18300}, {34, 16300},  {35, 6500},  {36, 37400},
    {37, 5500},  {38, 10100}, {39, 8600},   {40, 83800}, {41, 5600},   {42, 14400}, {43, 6300},
    {44, 89700}, {45, 9700},  {46, 19000},  {47, 19700}, {48, 471400}, {56, 400},   {64, 1700}};

/* Fitted by hill climbing, so that a view of the Internet's size is near the real one in depth, in
 * distinct addresses, in nesting, and in the blocks of each length that it occupies. */
static const struct skew view4_skew[] = {
    {7, 0, 0.5, 0.2, 0.01},   {11, 0.2, 0.35, 0.2, 0.1},  {15, 0, 0.47, 0.2, 0.06},
    {19, 0.2, 0.4, 0.2, 0.1}, {128, 0.1, 0.5, 0.22, 0.1},
};
static const struct skew view6_skew[] = {
    {11, 0.65, 0.45, 0, 1},     {15, 0.3, 0.45, 0, 1}, {23, 0, 0.45, 0.05, 0.96},
    {27, 0.67, 0.5, 0.3, 0.85}, {31, 1, 0.5, 0, 1},    {39, 0.6, 0.45, 0.05, 0.01},
    {128, 0.38, 0.4, 0.1, 0.1},
};
static const struct skew even[] = {{128, 0, 0, 0, 1}};

/* Draws from the real unicast addresses, then folds, so both spaces get the same table. */
static void make_from_real(struct distribution distribution, const struct space *space,
                           uint64_t seed, struct table *table)
{
    struct space real = space_make(space->family, false);
    const struct prefix avoided4[] = {real.links, {{0}, 8}, {{127}, 8}, {{224}, 3}};
    distribution.range = real.range;
    distribution.avoided = real.family == 4 ? avoided4 : &real.links;
    distribution.avoided_count = real.family == 4 ? COUNT_OF(avoided4) : 1;
    subdivide(&distribution, seed, table->prefixes, table->count);
    for (size_t i = 0; space->folded && i < table->count; i++)
        table->prefixes[i] = prefix_fold(&table->prefixes[i], space->family);
}

static void make_view4(const struct space *space, uint64_t seed, struct table *table)
{
    struct distribution distribution = {
        .lengths = view4_lengths, .length_count = COUNT_OF(view4_lengths), .skew = view4_skew};
    make_from_real(distribution, space, seed, table);
}

static void make_view6(const struct space *space, uint64_t seed, struct table *table)
{
    struct distribution distribution = {
        .lengths = view6_lengths, .length_count = COUNT_OF(view6_lengths), .skew = view6_skew};
    make_from_real(distribution, space, seed, table);
}

static void make_sites6(const struct space *space, uint64_t seed, struct table *table)
{
    static const struct length_weight site = {48, 1};
    struct distribution distribution = {.lengths = &site, .length_count = 1, .skew = even};
    make_from_real(distribution, space, seed, table);
}

/* Folding would merge hosts, so both kinds of them are made in the space itself. */
static void make_hosts6(const struct space *space, uint64_t seed, struct table *table)
{
    static const struct length_weight host = {128, 1};
    struct distribution distribution = {.range = space->range,
                                        .avoided = &space->links,
                                        .avoided_count = 1,
                                        .lengths = &host,
                                        .length_count = 1,
                                        .skew = even};
    subdivide(&distribution, seed, table->prefixes, table->count);
}

static void make_hosts4(const struct space *space, uint64_t seed, struct table *table)
{
    (void)seed;
    struct prefix first = {{16}, 32}; /* 16M unreserved addresses follow it in both spaces */
    if (space->folded)
        first = prefix_fold(&first, 4);
    for (size_t i = 0; i < table->count; i++)
        table->prefixes[i] = prefix_make(prefix_bits(&first) + ((address_bits)i << 96), 32);
}

static const struct synthetic_kind {
    const char *name;
    int family;
    void (*make)(const struct space *space, uint64_t seed, struct table *table);
} kinds[] = {
    {"view4", 4, make_view4},   {"view6", 6, make_view6},   {"hosts4", 4, make_hosts4},
    {"sites6", 6, make_sites6}, {"hosts6", 6, make_hosts6},
};

static const struct synthetic_kind *find_kind(const char *name, size_t length)
{
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (strlen(kinds[i].name) == length && strncmp(name, kinds[i].name, length) == 0)
            return &kinds[i];
    return NULL;
}

bool table_is_synthetic(const char *name)
{
    size_t length = strcspn(name, ":./");
    if (name[length] == ':')
        return find_kind(name, length) || (!strchr(name, '/') && access(name, F_OK) != 0);
    return !name[length] && find_kind(name, length) && access(name, F_OK) != 0;
}

static bool fail_unknown_kind(const char *name, size_t length)
{
    AUTO_FREE char *typed = format_text("%.*s", (int)length, name);
    struct suggestion suggestion = {.typed = typed};
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        suggestion_offer(&suggestion, kinds[i].name);
    suggestion.after = name + length;
    return fail_suggesting(&suggestion, "'%s' is neither a file nor a kind of table", name);
}

bool synthetic_parse(const char *name, struct synthetic *synthetic)
{
    size_t length = strcspn(name, ":");
    const struct synthetic_kind *kind = find_kind(name, length);
    if (!kind)
        return fail_unknown_kind(name, length);
    if (!name[length])
        return fail("%s needs a count, as in '%s:1k'", name, name);
    uint64_t count;
    if (!parse_count(name + length + 1, 1, SYNTHETIC_COUNT_MAX, &count))
        return fail_context("%s", name);
    *synthetic = (struct synthetic){.kind = kind, .family = kind->family, .count = count};
    return true;
}

struct table synthetic_make(const struct synthetic *synthetic, bool folded, uint64_t seed)
{
    struct space space = space_make(synthetic->family, folded);
    struct table table = {.family = synthetic->family, .count = synthetic->count};
    table.prefixes = allocate(table.count, sizeof *table.prefixes);
    synthetic->kind->make(&space, seed, &table);
    return table;
}
