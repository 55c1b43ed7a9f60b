#include "values.h"

#include <fnmatch.h>
#include <math.h>
#include <sched.h>
#include <stdio.h>

#include "common/clock.h"
#include "common/memory.h"
#include "common/text.h"

#define DURATION_NS_MAX (24 * 3600e9)

bool parse_duration(const char *text, int64_t least_ns, int64_t *duration_ns)
{
    static const struct {
        const char *name;
        double ns;
    } units[] = {{"us", 1e3}, {"ms", 1e6}, {"s", 1e9}, {"m", 60e9}, {"min", 60e9}, {"h", 3600e9}};
    double value;
    const char *unit = scan_scaled(text, &value);
    double ns = unit && value == 0 && !*unit ? 0 : NAN;
    for (size_t i = 0; unit && i < COUNT_OF(units); i++)
        if (strcmp(unit, units[i].name) == 0)
            ns = round(value * units[i].ns);
    if (isnan(ns) && unit && (!*unit || *unit == 's'))
        return fail("'%s' needs one of the units us, ms, s, m and h; did you mean %.*ss?", text,
                    (int)strspn(text, "0123456789."), text);
    if (!(ns >= (double)least_ns && ns <= DURATION_NS_MAX))
        return fail("'%s' is not a duration from %gms to 24h, such as 500ms", text,
                    (double)least_ns / 1e6);
    *duration_ns = (int64_t)ns;
    return true;
}

bool parse_rate(const char *text, struct rate *rate)
{
    *rate = (struct rate){.unit = RATE_MAX};
    if (strcmp(text, "max") == 0)
        return true;
    const char *unit = scan_scaled(text, &rate->value);
    if (unit && strcmp(unit, "%") == 0) {
        double share = rate->value / 100;
        *rate = (struct rate){RATE_BPS, share * ASSUMED_LINK_BPS, share};
        return (share > 0 && share <= 1) || fail("'%s' is not above 0%% and up to 100%%", text);
    }
    if (!unit || (*unit && strcmp(unit, "pps") != 0 && strcmp(unit, "bps") != 0))
        return fail("'%s' is not a rate such as 100k, 1.5Mpps, 10Gbps or max", text);
    rate->unit = *unit == 'b' ? RATE_BPS : RATE_PPS;
    double pps = rate_pps(*rate, 64);
    return (pps >= 1 && pps <= RATE_PPS_MAX) || fail("'%s' is not from 1 pps to 10 Gpps", text);
}

bool parse_speed(const char *text, double *speed)
{
    const char *rest = scan_scaled(text, speed);
    return (rest && !*rest && *speed >= 1e-3 && *speed <= 1e6) ||
           fail("'%s' is not a factor from 0.001 to 1M, such as 1 or 10", text);
}

bool parse_share(const char *text, double *share)
{
    double whole = 1;
    const char *rest = scan_scaled(text, share);
    if (rest && *rest == '/') {
        rest = scan_scaled(rest + 1, &whole);
    } else if (rest && *rest == '%') {
        whole = 100;
        rest++;
    }
    if (!rest || *rest || whole == 0 || !isfinite(whole) || *share > whole)
        return fail("'%s' is not a share from 0 to 1, such as 0.5%% or 2/3", text);
    *share /= whole;
    return true;
}

bool parse_choice(const char *text, const char *const *choices, int *index)
{
    struct suggestion suggestion = {.typed = text};
    for (*index = 0; choices[*index]; ++*index) {
        if (strcmp(text, choices[*index]) == 0)
            return true;
        suggestion_offer(&suggestion, choices[*index]);
    }
    return fail_suggesting(&suggestion, "unknown value '%s'", text);
}

bool parse_size(const char *text, struct shape *shape)
{
    shape->mixed = strcmp(text, "imix") == 0;
    shape->frame_bytes = IMIX_LARGEST_BYTES;
    return shape->mixed || parse_count(text, 64, 9018, &shape->frame_bytes) ||
           fail("%s, nor imix", failure_message());
}

bool parse_pattern(const char *text, struct pattern *pattern)
{
    static const char *const choices[] = {"constant", "poisson", "burst:N", NULL};
    *pattern = (struct pattern){.group = 1, .poisson = strcmp(text, "poisson") == 0};
    if (strncmp(text, "burst:", strlen("burst:")) == 0)
        return parse_count(text + strlen("burst:"), 1, 1000000, &pattern->group);
    return parse_choice(text, choices, &(int){0});
}

static bool add_cpus(char *range, struct core_wish *cores)
{
    const char *first_text = strsep(&range, "-");
    uint64_t first, last;
    if (!parse_count(first_text, 0, CPU_SETSIZE - 1, &first) ||
        !parse_count(range ? range : first_text, first, CPU_SETSIZE - 1, &last))
        return false;
    for (int cpu = (int)first; cpu <= (int)last; cpu++) {
        for (size_t i = 0; i < cores->count; i++)
            if (cores->cpus[i] == cpu)
                return fail("CPU %d is listed twice", cpu);
        if (cores->count == CORES_MAX)
            return fail("more than %d CPUs are listed", CORES_MAX);
        cores->cpus[cores->count++] = cpu;
    }
    return true;
}

bool parse_cores(const char *text, struct core_wish *cores)
{
    *cores = (struct core_wish){.listed = strncmp(text, "cpus:", strlen("cpus:")) == 0};
    if (!cores->listed)
        return parse_count(text, 1, CORES_MAX, &cores->count) ||
               fail("%s, nor a list such as cpus:2-5", failure_message());
    AUTO_FREE char *list = format_text("%s", text + strlen("cpus:"));
    for (char *rest = list; rest;)
        if (!add_cpus(strsep(&rest, ","), cores))
            return false;
    return true;
}

bool parse_port_names(const char *text, char names[SIDE_COUNT][PORT_NAME_BYTES])
{
    static const char *const taken[SIDE_COUNT] = {"@(lo|all|default|out?([2-8]))",
                                                  "@(lo|all|default|in|out[2-8])"};
    int used = 0;
    sscanf(text, "%15[A-Za-z0-9_.-],%15[A-Za-z0-9_.-]%n", names[SIDE_IN], names[SIDE_OUT], &used);
    if (!used || text[used] || strcmp(names[SIDE_IN], names[SIDE_OUT]) == 0)
        return fail(
            "'%s' is not two different names of up to 15 letters, digits, '_', '.' and '-', "
            "as in eth0,wan0",
            text);
    for (enum side side = 0; side < SIDE_COUNT; side++)
        if (fnmatch(taken[side], names[side], FNM_EXTMATCH) == 0)
            return fail("the name %s has another meaning", names[side]);
    return true;
}
