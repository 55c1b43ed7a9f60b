/* fwdlab compare: differences between two campaigns, or along one key of a campaign. */
#include "commands.h"
#include "common/memory.h"
#include "results/render/labels.h"
#include "results/render/verdicts.h"
#include "results/store/collection.h"
#include "results/store/members.h"

/* popt fills these. */
struct request {
    char *by, *metric, *threshold, *junit;
    int json, markdown;
    struct operands folders;
};

static bool check_usage(const struct request *request)
{
    if (request->json && request->markdown)
        return fail("choose one of --json and --markdown");
    if (request->by ? request->folders.count < 1 : request->folders.count != 2)
        return fail("name two campaigns, the baseline first, or one campaign and --by KEY");
    return true;
}

static bool load(struct campaign *campaign, const char *const *folders, int count)
{
    return campaign_load(campaign, folders, (size_t)count) &&
           (campaign->cell_count || fail("%s has no records yet", folders[0]));
}

static bool find_pairs(const struct request *request, struct campaign *first,
                       struct campaign *second, struct pairing *pairing)
{
    const char **folders = request->folders.words;
    if (request->by)
        return load(first, folders, request->folders.count) &&
               pair_along(pairing, first, request->by);
    return load(first, folders, 1) && load(second, folders + 1, 1) &&
           pair_campaigns(pairing, first, second);
}

static char *name_campaign(const char *folder, const struct campaign *campaign)
{
    const char *label = campaign_label(campaign);
    return format_text(*label ? "%s (%s)" : "%s", folder, label);
}

static void print(const struct request *request, const struct comparison *comparison,
                  const struct campaign *first, const struct campaign *second)
{
    if (request->json) {
        verdicts_write_json(comparison, stdout);
        return;
    }
    const char **folders = request->folders.words;
    AUTO_FREE char *before = name_campaign(folders[0], first);
    AUTO_FREE char *after = request->by ? NULL : name_campaign(folders[1], second);
    AUTO_FREE char *heading =
        request->by ? format_text("Baseline: %s=%s", request->by,
                                  value_text(member_text(comparison->findings->pair.before->params,
                                                         request->by)))
                    : format_text("Baseline: %s; candidate: %s", before, after);
    verdicts_write(comparison, heading, request->by,
                   request->markdown ? OUTPUT_MARKDOWN : OUTPUT_TABLE, stdout);
}

static int compare(const struct request *request)
{
    double threshold;
    const struct metric *metric = request->metric ? metric_find(request->metric) : NULL;
    AUTO(campaign_free) struct campaign first = {0}, second = {0};
    AUTO(pairing_free) struct pairing pairing = {0};
    AUTO(comparison_free) struct comparison comparison = {0};
    if ((request->metric && !metric) || !check_usage(request) ||
        !parse_threshold(request->threshold, &threshold) ||
        !find_pairs(request, &first, &second, &pairing) ||
        !comparison_make(&comparison, &pairing, metric, threshold) ||
        (request->junit &&
         !verdicts_write_junit(&comparison, request->by ? &first : &second, request->junit)))
        return report_failure(EXIT_BAD_USAGE);
    print(request, &comparison, &first, &second);
    return comparison_regressed(&comparison) ? EXIT_BAD_RESULT : EXIT_DONE;
}

int command_compare(int argc, const char **argv)
{
    static struct request request; /* its strings last as long as the program */
    const struct poptOption options[] = {
        {"by", 0, POPT_ARG_STRING, &request.by, 0, "compare a key's values with its first", "KEY"},
        {"metric", 0, POPT_ARG_STRING, &request.metric, 0,
         "what to compare (default: each measure's main result)", "NAME"},
        {"threshold", 0, POPT_ARG_STRING, &request.threshold, 0,
         "the least change that matters (default: 2%)", "PERCENT"},
        {"json", 0, POPT_ARG_NONE, &request.json, 0, "print JSON", NULL},
        {"markdown", 0, POPT_ARG_NONE, &request.markdown, 0, "print Markdown", NULL},
        {"junit", 0, POPT_ARG_STRING, &request.junit, 0, "also write each verdict as JUnit XML",
         "FILE"},
        POPT_TABLEEND};
    request.folders =
        parse_options(argc, argv, options, "[OPTION]... BASELINE CANDIDATE | DIR... --by KEY");
    return compare(&request);
}
