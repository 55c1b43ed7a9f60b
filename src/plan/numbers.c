#include "numbers.h"

#include "common/text.h"
#include "values.h"

static const char *rate_number(const char *text, double *number)
{
    struct rate rate;
    if (!parse_rate(text, &rate) || rate.unit == RATE_MAX)
        return NULL;
    *number = rate.share > 0 ? rate.share : rate.value;
    return rate.share > 0 ? "share" : rate.unit == RATE_BPS ? "bps" : "pps";
}

/* A key keeps one unit for all its values, so "0" is a duration only where the key takes those. */
const char *key_number(const char *name, const char *text, double *number)
{
    int64_t ns;
    if (strcmp(name, "label") == 0)
        return NULL;
    if (strcmp(name, "rate") == 0 || strcmp(name, "flood.rate") == 0 ||
        strcmp(name, "min_rate") == 0)
        return rate_number(text, number);
    if ((strcmp(text, "0") != 0 || strcmp(name, "warmup") == 0) && parse_duration(text, 0, &ns)) {
        *number = (double)ns / 1e9;
        return "seconds";
    }
    const char *colon = strcmp(name, "routes") == 0 ? strchr(text, ':') : NULL;
    const char *rest = scan_scaled(colon ? colon + 1 : text, number);
    return (rest && !*rest) || parse_share(text, number) ? "number" : NULL;
}
