/* fwdlab trend: campaigns in time order, and the points where a result changed. */
#include "results/render/trend.h"
#include "commands.h"
#include "common/memory.h"
#include "common/text.h"
#include "results/store/collection.h"
#include "results/store/members.h"

/* popt fills these. */
struct request {
    char *metric, *threshold, *last, *junit;
    int json, markdown;
    struct operands folders;
};

static json_t *choose_campaigns(const struct request *request)
{
    uint64_t last = UINT32_MAX;
    if (!request->folders.count)
        failure_set("name the campaigns, or a folder that holds them: fwdlab trend DIR...");
    else if (request->json && request->markdown)
        failure_set("choose one of --json and --markdown");
    else if (request->last && !parse_count(request->last, 1, UINT32_MAX, &last))
        failure_prepend("--last");
    else {
        json_t *campaigns = campaigns_find(request->folders.words, (size_t)request->folders.count);
        while (json_array_size(campaigns) > last)
            json_array_remove(campaigns, 0);
        return campaigns;
    }
    return NULL;
}

static bool check_measured(const struct history *history, const struct metric *metric)
{
    for (size_t i = 0; i < history->count; i++)
        if (history->courses[i].metric)
            return true;
    return fail("no campaign has measured %s", metric ? metric->path : "anything yet");
}

static int trend(const struct request *request)
{
    double threshold;
    const struct metric *metric = request->metric ? metric_find(request->metric) : NULL;
    if ((request->metric && !metric) || !parse_threshold(request->threshold, &threshold))
        return report_failure(EXIT_BAD_USAGE);
    json_auto_t *campaigns = choose_campaigns(request);
    AUTO(history_free) struct history history = {0};
    if (!campaigns || !history_read(&history, campaigns, metric) ||
        !check_measured(&history, metric) || !history_find_changes(&history, threshold) ||
        (request->junit && !trend_write_junit(&history, request->junit)))
        return report_failure(EXIT_BAD_USAGE);
    if (request->json) {
        json_auto_t *document = trend_json(&history);
        AUTO_FREE char *text = compact_json(document);
        puts(text);
    } else {
        trend_write(&history, request->markdown ? OUTPUT_MARKDOWN : OUTPUT_TABLE, stdout);
    }
    return history_regressed(&history) ? EXIT_BAD_RESULT : EXIT_DONE;
}

int command_trend(int argc, const char **argv)
{
    static struct request request; /* its strings last as long as the program */
    const struct poptOption options[] = {
        {"last", 0, POPT_ARG_STRING, &request.last, 0, "only the newest N campaigns", "N"},
        {"metric", 0, POPT_ARG_STRING, &request.metric, 0,
         "what to follow (default: each measure's main result)", "NAME"},
        {"threshold", 0, POPT_ARG_STRING, &request.threshold, 0,
         "the least change that matters (default: 2%)", "PERCENT"},
        {"json", 0, POPT_ARG_NONE, &request.json, 0, "print JSON", NULL},
        {"markdown", 0, POPT_ARG_NONE, &request.markdown, 0, "print Markdown", NULL},
        {"junit", 0, POPT_ARG_STRING, &request.junit, 0,
         "also write each cell's verdict as JUnit XML", "FILE"},
        POPT_TABLEEND};
    request.folders = parse_options(argc, argv, options, "[OPTION]... DIR...");
    return trend(&request);
}
