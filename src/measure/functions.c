#include "functions.h"

#include <math.h>
#include <unistd.h>

#include "common/file.h"
#include "common/memory.h"
#include "host/progress.h"
#include "model/trace.h"
#include "results/stats/function_counts.h"
#include "results/store/members.h"

#define SUM_TOLERANCE 0.005

bool functions_forget(const struct lab *lab)
{
    return !lab->trace || ftruncate(lab->trace, 0) == 0 || fail("cannot empty QEMU's trace: %m");
}

/* What a compiler adds to a name, as in "f.isra.0" and "f.cold", changes from build to build. */
static json_t *sum_by_name(const struct trace_profile *profile, const json_t *names)
{
    json_t *sums = json_object();
    for (size_t i = 0; i < profile->count; i++) {
        const char *symbol = json_string_value(json_array_get(names, i)) ?: "";
        AUTO_FREE char *name = format_text("%.*s", (int)strcspn(symbol, "."), symbol);
        double sum = profile->runs[i] + json_number_value(json_object_get(sums, name));
        json_object_set_new(sums, name, json_real(sum));
    }
    return sums;
}

static void add_profile(struct measurement *measurement, json_t *sums, double counted)
{
    json_t *functions = json_array(), *value;
    const char *name;
    double total = 0;
    json_object_foreach(sums, name, value) {
        double count = function_count_round(json_number_value(value));
        total += count;
        if (count != 0)
            json_array_append_new(functions,
                                  json_pack("{s:s, s:f}", "symbol", name, "instructions", count));
    }
    functions_sort(functions, "instructions");
    measurement_set(measurement, "profile",
                    json_pack("{s:f, s:o}", "instructions", function_count_round(total),
                              "functions", functions));
    AUTO_FREE char *doubt = format_text(
        "the functions add up to %.0f instructions, and the guest counted %.0f", total, counted);
    if (fabs(total - counted) > SUM_TOLERANCE * fabs(counted))
        measurement_spoil(measurement, doubt);
}

bool functions_count(struct measurement *measurement)
{
    struct lab *lab = measurement->lab;
    progress_activity("naming functions");
    double counted = json_number_value(member_at(measurement->metrics, "instructions.p50"));
    AUTO(file_unmap) struct attachment trace = {0};
    AUTO(trace_profile_free) struct trace_profile profile = {0};
    if (!descriptor_map(lab->trace, &trace) || !trace_read(&trace, counted, &profile))
        return false;
    struct attachment addresses = {profile.addresses, profile.count * sizeof *profile.addresses};
    json_auto_t *names =
        agent_request(&lab->dut, (struct request){"symbols", .attachment = addresses});
    json_auto_t *sums = sum_by_name(&profile, names);
    if (names)
        add_profile(measurement, sums, counted);
    return names && functions_forget(lab);
}
