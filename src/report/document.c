#include "document.h"

#include "axes.h"
#include "cautions.h"
#include "cells.h"
#include "command.h"
#include "common/memory.h"
#include "deviations.h"
#include "findings.h"
#include "results/stats/contradictions.h"
#include "results/store/members.h"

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
    case UNIT_WORK:
        return "work";
    default:
        return "count";
    }
}

static json_t *describe_metrics(void)
{
    json_t *descriptions = json_object();
    for (const struct metric *metric = all_metrics; metric < all_metrics + metric_count; metric++)
        json_object_set_new(descriptions, metric->path,
                            json_pack("{ss ss? ss ss sb}", "label", metric->label, "legend",
                                      metric->legend, "noun", metric_noun(metric), "unit",
                                      unit_name(metric->unit), "charted", metric->is_charted));
    return descriptions;
}

static json_t *describe_view(const char *measure)
{
    static const char *const trial_charts[] = {[TRIALS_JOINED] = "joined",
                                               [TRIALS_LADDER] = "ladder",
                                               [TRIALS_SCATTERED] = "scattered",
                                               [TRIALS_UNDRAWN] = NULL};
    const struct view *view = view_of(measure);
    json_t *columns = json_array(), *latencies = json_object();
    for (const struct table_column *column = view->columns; column && column->path; column++)
        json_array_append_new(columns, json_string(column->path));
    for (const struct latency_chart *chart = view->latency_charts; chart && chart->path; chart++)
        json_object_set_new(latencies, chart->path, json_string(chart->title));
    if (!view->latency_charts)
        json_object_set_new(latencies, "latency_ns", json_string("Latency"));
    /* clang-format off */
    return json_pack("{ss so ss ss? sb so}",
        "title", view->title ?: measure,
        "columns", columns,
        "each", view->per_lookup ? "lookup" : "packet",
        "trial_chart", trial_charts[view->trial_chart],
        "loss_chart", view->has_loss_chart,
        "latency_charts", latencies);
    /* clang-format on */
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

/* Writes an object and then opens a further member, an array. A large one is written a piece at a
 * time, since building all of it first takes longer. */
static void open_array(json_t *members, const char *name, FILE *out)
{
    AUTO_FREE char *text = compact_json(members);
    fwrite(text, 1, strlen(text) - strlen("}"), out);
    fprintf(out, ",\"%s\":[", name);
    json_decref(members);
}

static void close_array(FILE *out)
{
    fputs("]}", out);
}

static void write_section(const struct section *section, FILE *out)
{
    json_auto_t *shared = cells_shared(section);
    /* clang-format off */
    open_array(json_pack("{ss so so so sO}",
        "measure", section->measure,
        "view", describe_view(section->measure),
        "findings", section_findings(section),
        "axes", section_axes(section),
        "shared", shared), "cells", out);
    /* clang-format on */
    cells_write(section, shared, out);
    close_array(out);
}

static void write_sections(const struct campaign *campaign, const json_t *contradictions, FILE *out)
{
    json_auto_t *seen = json_object();
    for (size_t i = 0; i < campaign->cell_count; i++) {
        const char *measure = member_text(campaign->cells[i].params, "measure");
        if (json_object_get(seen, measure))
            continue;
        json_object_set(seen, measure, json_true());
        AUTO(section_free) struct section section;
        section_make(&section, campaign, measure);
        section.contradictions = contradictions;
        fputs(i ? "," : "", out);
        write_section(&section, out);
    }
}

static json_t *describe_campaign(const struct campaign *campaign, const json_t *contradictions,
                                 const char *const *paths, size_t count)
{
    json_t *folders = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(folders, json_text(paths[i]));
    return json_pack("{so so so so so?}", "folders", folders, "plans", describe_plans(campaign),
                     "cautions", campaign_cautions(campaign, contradictions), "metrics",
                     describe_metrics(), "deviations",
                     campaign_is_rfc2544(campaign) ? campaign_deviations(campaign) : NULL);
}

char *document_text(const struct campaign *campaign, const char *const *paths, size_t count)
{
    char *text = NULL;
    size_t length;
    FILE *out = open_memstream(&text, &length);
    if (out) {
        json_auto_t *contradictions = contradictions_find(campaign);
        open_array(describe_campaign(campaign, contradictions, paths, count), "sections", out);
        write_sections(campaign, contradictions, out);
        close_array(out);
        fclose(out);
    }
    if (!text)
        failure_set("cannot make the report: %m");
    return text;
}
