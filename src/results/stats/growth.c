#include "growth.h"

#include <math.h>

#include "common/json.h"
#include "function_counts.h"
#include "metric.h"

#define NOTABLE_SHARE 0.005 /* of the candidate's time */
enum { SYMBOLS_SHOWN = 8 };

static double cost_ns(const struct result *cell)
{
    double ns = result_estimate(cell, "ns_per_packet").value;
    return isnan(ns) ? result_estimate(cell, "lookup_ns.p50").value : ns;
}

json_t *pair_growth(struct pair pair)
{
    json_auto_t *before = symbol_means(pair.before, "metrics.profile.top", "share");
    json_auto_t *after = symbol_means(pair.after, "metrics.profile.top", "share");
    json_t *grown = json_array(), *value;
    if (!json_object_size(before) || !json_object_size(after))
        return grown;
    double before_ns = cost_ns(pair.before), after_ns = cost_ns(pair.after);
    double scale = isnan(before_ns / after_ns) ? 1 : before_ns / after_ns;
    while (json_array_size(grown) < SYMBOLS_SHOWN) {
        const char *symbol, *most = NULL;
        double growth = NOTABLE_SHARE;
        json_object_foreach(after, symbol, value) {
            double change = json_number_value(value) -
                            scale * json_number_value(json_object_get(before, symbol));
            most = change > growth ? symbol : most;
            growth = fmax(growth, change);
        }
        if (!most)
            break;
        json_array_append_new(grown,
                              json_pack("{s:s, s:f, s:O, s:o}", "symbol", most, "baseline",
                                        json_number_value(json_object_get(before, most)),
                                        "candidate", json_object_get(after, most), "change_ns",
                                        json_measured(isnan(before_ns) ? NAN : growth * after_ns)));
        json_object_del(after, most);
    }
    return grown;
}
