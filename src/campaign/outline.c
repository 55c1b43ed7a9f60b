#include "outline.h"

#include <math.h>
#include <regex.h>
#include <stdlib.h>

#include "common/memory.h"
#include "host/ram.h"
#include "lab/paths.h"
#include "measure/destinations.h"
#include "results/store/members.h"
#include "ruleset/ruleset.h"

#define INSTALL_S_PER_ROUTE 5e-6
#define AGENTS_BYTES 200e6
#define GUEST_BYTES 2.2e9
/* In the kernel's trie, and in the copies that fwdlab and the tester hold. */
#define IPV4_ROUTE_BYTES 200
#define IPV6_ROUTE_BYTES 700

/* The words of nft and iptables that turn conntrack on. */
#define TRACKING_WORDS \
    "\\<(ct|conntrack|state|connmark|nat|[sd]nat|masquerade|synproxy|flowtable)\\>"
enum { FEW_FLOWS = 10000 };

struct outliner outliner_make(void)
{
    return (struct outliner){json_object(), json_object(), json_object(), json_object(),
                             json_object()};
}

void outliner_free(struct outliner *outliner)
{
    json_decref(outliner->baselines);
    json_decref(outliner->boots);
    json_decref(outliner->routers);
    json_decref(outliner->waves);
    json_decref(outliner->tracking);
}

/* Numbers texts in the order in which they first appear. */
static unsigned number_of(json_t *numbers, const char *text)
{
    if (!json_object_get(numbers, text))
        json_add_count(numbers, text, (int64_t)json_object_size(numbers));
    return (unsigned)json_get_count(numbers, text);
}

static uint32_t baseline_of(json_t *baselines, const struct cell *cell)
{
    AUTO_FREE char *text =
        format_text("%s %d %s %s", cell->measure->name, cell->counts_instructions,
                    member_text(cell->params, "tester_cores"), member_text(cell->params, "lab"));
    if (!json_object_get(baselines, text))
        json_add_count(baselines, text, (int64_t)cell->index);
    return (uint32_t)json_get_count(baselines, text);
}

/* An agent holds one set of destinations, which is too large to change between two slices. */
static unsigned router_of(json_t *routers, const struct cell *cell)
{
    AUTO_FREE char *own = destinations_identity(cell, &cell->traffic);
    AUTO_FREE char *flood = destinations_identity(cell, &cell->flood);
    AUTO_FREE char *text = format_text("%s %s %s %zu", cell->router_identity, own, flood,
                                       cell->leaves_state ? cell->index + 1 : 0);
    return number_of(routers, text);
}

static bool is_guest(const struct cell *cell)
{
    return !cell->lab->file && cell->lab->capabilities & CAN_BOOT;
}

static bool ruleset_tracks(json_t *known, enum ruleset_kind kind, const char *name)
{
    const struct ruleset *ruleset = name ? ruleset_get(kind, name) : NULL;
    if (ruleset && !json_object_get(known, name)) {
        regex_t words;
        regcomp(&words, TRACKING_WORDS, REG_EXTENDED | REG_ICASE | REG_NOSUB);
        json_object_set_new(known, name, json_boolean(!regexec(&words, ruleset->text, 0, NULL, 0)));
        regfree(&words);
    }
    return ruleset && json_is_true(json_object_get(known, name));
}

static bool has_few_flows(const struct traffic *traffic)
{
    const struct shape *shape = &traffic->shape;
    if (shape->flows)
        return shape->flows <= FEW_FLOWS;
    return traffic->source.kind == SOURCE_VALID && traffic->destination.kind == DESTINATION_VALID &&
           shape->source_ports.count <= 1 && shape->destination_ports.count <= 1;
}

/* All namespaces share conntrack's hash table, so one router's flows lengthen the others' chains.
 */
static bool may_fill_conntrack(json_t *known, const struct cell *cell)
{
    if (cell->lab->file || is_guest(cell) || !cell->sends ||
        (has_few_flows(&cell->traffic) && !cell->measure->floods))
        return false;
    return cell->path->has_flows || cell->setup || ruleset_tracks(known, RULESET_NFT, cell->nft) ||
           ruleset_tracks(known, RULESET_IPTABLES, cell->iptables);
}

/* What only one router can have at a time, or NULL. For a single trial, a second guest of the same
 * kernel would cost a boot and bring the trials no closer. */
static const char *contended_by(struct outliner *outliner, const struct cell *cell)
{
    if (cell->lab->file)
        return "ports";
    if (may_fill_conntrack(outliner->tracking, cell))
        return "conntrack";
    return is_guest(cell) && !cell->measure->takes_turns ? cell->boot_identity : NULL;
}

static void find_wave(struct outliner *outliner, const struct cell *cell,
                      struct cell_outline *outlines)
{
    struct cell_outline *outline = &outlines[cell->index];
    const char *contended = contended_by(outliner, cell);
    if (!contended)
        return;
    AUTO_FREE char *name = format_text("%u %s", outline->baseline, contended);
    AUTO_FREE char *router = format_text("%u", outline->router);
    AUTO_FREE char *baseline = format_text("%u", outlines[outline->baseline].router);
    json_t *queue = member_ensure(outliner->waves, name, json_object);
    outline->wave = number_of(queue, router);
    outline->excludes_baseline = outline->wave && json_object_get(queue, baseline);
}

void outline_cell(struct outliner *outliner, const struct cell *cell, struct cell_outline *outlines)
{
    const struct lab_kind *lab = cell->lab;
    double routes = lab->capabilities & CAN_CONFIGURE ? (double)cell->route_count : 0;
    double trials_ns =
        (cell->measure->durations ? cell->measure->durations(cell) : 1) * (double)cell->duration_ns;
    const struct replay *replay = cell->replay ? cell_replay(cell, cell->table.family) : NULL;
    struct cell_outline *outline = &outlines[cell->index];
    *outline = (struct cell_outline){
        .baseline = baseline_of(outliner->baselines, cell),
        .boot = number_of(outliner->boots, cell->boot_identity),
        .router = router_of(outliner->routers, cell),
        .reboots_in_place = lab->file,
        .is_exact = cell->counts_instructions || !(lab->capabilities & CAN_KEEP_TIME),
        .repeats = (unsigned)cell->repeats,
        .router_bytes = AGENTS_BYTES + (replay ? replay_memory_bytes(replay) : 0) +
                        (is_guest(cell) ? GUEST_BYTES : 0) +
                        (double)cell->route_count *
                            (cell->table.family == 4 ? IPV4_ROUTE_BYTES : IPV6_ROUTE_BYTES),
        .boot_s = lab->boot_s,
        .set_up_s = lab->start_s + routes * INSTALL_S_PER_ROUTE * fmax(1, lab->slowness),
        .measure_s = (trials_ns + (double)cell->warmup_ns) / 1e9,
    };
    find_wave(outliner, cell, outlines);
}

double outline_memory_bytes(void)
{
    return ram_bytes() / 2;
}
