#include "document.h"

#include "axes.h"
#include "cautions.h"
#include "cells.h"
#include "command.h"
#include "common/memory.h"
#include "evidence.h"
#include "findings.h"
#include "results/members.h"
#include "wording.h"

static const char *unit_name(enum unit unit)
{
    switch (unit) {
    case UNIT_PPS:
        return "pps";
    case UNIT_BPS:
        return "bps";
    case UNIT_NS:
    case UNIT_PACKET_NS:
        return "ns";
    case UNIT_MS:
        return "ms";
    case UNIT_RATIO:
        return "ratio";
    case UNIT_BYTES:
        return "bytes";
    default:
        return "count";
    }
}

static json_t *describe_metrics(void)
{
    json_t *descriptions = json_object();
    for (const struct metric *metric = metrics; metric < metrics + metric_count; metric++)
        json_object_set_new(descriptions, metric->path,
                            json_pack("{ss ss ss}", "label", metric->label, "noun",
                                      metric_noun(metric), "unit", unit_name(metric->unit)));
    return descriptions;
}

static json_t *describe_plans(const struct campaign *campaign)
{
    json_t *plans = json_array(), *header;
    size_t i;
    json_array_foreach(campaign->headers, i, header)
        json_array_append_new(
            plans, json_pack("{ss ss ss so}", "title", member_text(header, "title"), "started",
                             member_text(header, "started"), "fwdlab",
                             member_text(header, "fwdlab"), "command", campaign_command(header)));
    return plans;
}

static json_t *describe_section(const struct section *section, const json_t *evidence)
{
    /* clang-format off */
    return json_pack("{ss so so so so}",
        "measure", section->measure,
        "findings", section_findings(section),
        "axes", section_axes(section),
        "words", command_words(section),
        "cells", section_cells(section, evidence));
    /* clang-format on */
}

static json_t *describe_sections(const struct campaign *campaign, const json_t *evidence)
{
    json_auto_t *seen = json_object();
    json_t *sections = json_array();
    for (size_t i = 0; i < campaign->cell_count; i++) {
        const char *measure = member_text(campaign->cells[i].params, "measure");
        if (json_object_get(seen, measure))
            continue;
        json_object_set(seen, measure, json_true());
        AUTO(section_free) struct section section;
        section_make(&section, campaign, measure);
        json_array_append_new(sections, describe_section(&section, evidence));
    }
    return sections;
}

char *document_text(const struct campaign *campaign, const char *const *paths, size_t count)
{
    json_auto_t *evidence = evidence_gather(campaign, paths, count);
    if (!evidence)
        return NULL;
    json_t *folders = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(folders, json_text(paths[i]));
    /* clang-format off */
    json_auto_t *document = json_pack("{so so so so so}",
        "folders", folders,
        "plans", describe_plans(campaign),
        "cautions", campaign_cautions(campaign),
        "metrics", describe_metrics(),
        "sections", describe_sections(campaign, evidence));
    /* clang-format on */
    return compact_json(document);
}
