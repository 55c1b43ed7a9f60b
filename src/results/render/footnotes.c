#include "footnotes.h"

#include <math.h>

#include "common/memory.h"
#include "results/stats/series.h"
#include "results/store/members.h"

static struct phrase span_text(double least, double most, enum unit unit)
{
    struct phrase low = quantity(least, unit), high = quantity(most, unit);
    return strcmp(low.text, high.text) ? phrase_of("%s to %s", low.text, high.text) : low;
}

/* Within the last repeat that has it, since the machine's speed differs between repeats. */
static double lab_share(const struct result *cell)
{
    for (size_t i = json_array_size(cell->ok); i-- > 0;) {
        const json_t *metrics = json_object_get(json_array_get(cell->ok, i), "metrics");
        double share = json_get_number(metrics, "lab_ns_per_packet") /
                       json_get_number(metrics, "ns_per_packet");
        if (share <= 1) /* frames that are dropped never reach the lab's way out */
            return share;
    }
    return NAN;
}

json_t *lab_share_sentence(const struct result *cells, size_t count)
{
    double least = NAN, most = NAN, least_share = NAN, most_share = NAN;
    for (const struct result *cell = cells; cell < cells + count; cell++) {
        double share = lab_share(cell);
        if (isnan(share))
            continue;
        double ns = share * result_figure(cell, metric_at("ns_per_packet")).value;
        least = fmin(least, ns);
        most = fmax(most, ns);
        least_share = fmin(least_share, share);
        most_share = fmax(most_share, share);
    }
    if (isnan(least))
        return NULL;
    return json_sprintf("The lab's own work is %s of CPU/packet (%s). It dilutes a change in "
                        "percent, but not in ns.",
                        span_text(least, most, UNIT_NS).text,
                        span_text(least_share, most_share, UNIT_RATIO).text);
}

void footnote_add(json_t *footnotes, char **marks, const char *remark)
{
    if (!json_object_get(footnotes, remark)) {
        struct phrase mark = phrase_of("[%zu]", json_object_size(footnotes) + 1);
        json_object_set_new_nocheck(footnotes, remark, json_string(mark.text));
    }
    const char *mark = member_text(footnotes, remark);
    if (!*marks || !strstr(*marks, mark))
        text_append(marks, "", mark);
}

void footnotes_write(json_t *footnotes, enum output_format format, FILE *out)
{
    const char *remark;
    json_t *mark;
    json_object_foreach(footnotes, remark, mark) {
        AUTO_FREE char *line = format_text("%s %s", json_string_value(mark), remark);
        write_sentence(format, out, line);
    }
}

/* Repeats tend to say the same thing with other numbers, so one of each status speaks. */
char *footnote_reasons(json_t *footnotes, const struct result *cell)
{
    json_auto_t *remarks = json_object();
    if (result_note(cell))
        json_object_set_new(remarks, "ok", json_string(result_note(cell)));
    size_t i;
    json_t *record, *remark;
    json_array_foreach(cell->records, i, record) {
        const char *status = member_text(record, "status");
        const char *reason = member_text(record, "reason");
        if (strcmp(status, "ok") != 0)
            json_object_set_new(remarks, status,
                                json_sprintf("%s%s%s", status, *reason ? ": " : "", reason));
    }
    char *marks = NULL;
    const char *status;
    json_object_foreach(remarks, status, remark)
        footnote_add(footnotes, &marks, json_string_value(remark));
    return marks;
}
