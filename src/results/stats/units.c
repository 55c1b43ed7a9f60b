#include "units.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>

enum { STEP_MS = 10 };

struct phrase phrase_of(const char *format, ...)
{
    struct phrase phrase;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(phrase.text, sizeof phrase.text, format, arguments);
    va_end(arguments);
    return phrase;
}

int significant_decimals(double value)
{
    value = fabs(value);
    return value == 0 || value >= 99.95 ? 0 : value >= 9.995 ? 1 : 2;
}

static struct phrase scaled(double value, const char *const names[4])
{
    int step = 0;
    for (; fabs(value) >= 999.5 && step < 3; step++)
        value /= 1000;
    return phrase_of("%.*f %s", significant_decimals(value), value, names[step]);
}

/* Only none reads 0%, and only all reads 100%. */
static struct phrase percentage(double percent)
{
    if (percent > 0 && percent < 0.001)
        return phrase_of("<0.001%%");
    if (percent > 99.9 && percent < 100)
        return phrase_of(">99.9%%");
    return phrase_of("%.*f%%", percent > 0 && percent < 0.1 ? 3 : significant_decimals(percent),
                     percent);
}

struct phrase quantity(double value, enum unit unit)
{
    static const char *const rates[] = {"pps", "kpps", "Mpps", "Gpps"};
    static const char *const bit_rates[] = {"bit/s", "kbit/s", "Mbit/s", "Gbit/s"};
    static const char *const times[] = {"ns", "µs", "ms", "s"};
    static const char *const sizes[] = {"B", "kB", "MB", "GB"};
    if (isnan(value))
        return phrase_of("-");
    switch (unit) {
    case UNIT_PPS:
        return scaled(value, rates);
    case UNIT_BPS:
        return scaled(value, bit_rates);
    case UNIT_NS:
    case UNIT_PACKET_NS:
        return scaled(value, times);
    case UNIT_MS:
        return value < STEP_MS ? phrase_of("<%d ms", STEP_MS) : scaled(value * 1e6, times);
    case UNIT_BYTES:
        return scaled(value, sizes);
    case UNIT_RATIO:
        return percentage(100 * value);
    default:
        return phrase_of("%.*f", value == floor(value) ? 0 : significant_decimals(value), value);
    }
}

struct phrase bounded_quantity(double value, enum unit unit, bool is_bound)
{
    return phrase_of("%s%s", is_bound ? "≥" : "", quantity(value, unit).text);
}
