#include "text.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <wchar.h>
#include <wctype.h>

#include "memory.h"

const char *scan_scaled(const char *text, double *value)
{
    char *end;
    *value = strtod(text, &end);
    if (end == text || end > text + strspn(text, "0123456789."))
        return NULL; /* strtod() alone would take signs, exponents, hex and "nan" */
    double scale = *end == 'k' || *end == 'K' ? 1e3 : *end == 'M' ? 1e6 : *end == 'G' ? 1e9 : 1;
    *value *= scale;
    return scale > 1 ? end + 1 : end;
}

bool parse_count(const char *text, uint64_t least, uint64_t most, uint64_t *count)
{
    double value;
    const char *rest = scan_scaled(text, &value);
    if (!rest || *rest || fabs(value - round(value)) > 1e-6 || round(value) < (double)least ||
        round(value) > (double)most)
        return fail("'%s' is not a whole number from %" PRIu64 " to %" PRIu64, text, least, most);
    *count = (uint64_t)round(value);
    return true;
}

bool parse_switch(const char *text, uint64_t *value)
{
    *value = strcmp(text, "on") == 0;
    return *value || strcmp(text, "off") == 0 || parse_count(text, 0, UINT32_MAX, value) ||
           fail("'%s' is not on, off or a whole number", text);
}

char *printable(const char *text)
{
    size_t left = strlen(text);
    char *copy = allocate(4 * left + 1, 1);
    for (char *out = copy; left;) {
        wchar_t character;
        size_t bytes = mbrtowc(&character, text, left, &(mbstate_t){0});
        if (bytes <= left && iswprint((wint_t)character)) {
            out = mempcpy(out, text, bytes);
        } else {
            bytes = 1;
            out += sprintf(out, "\\x%02x", (unsigned char)*text);
        }
        text += bytes;
        left -= bytes;
    }
    return copy;
}

static bool same_letter(char left, char right)
{
    return tolower((unsigned char)left) == tolower((unsigned char)right);
}

/* Levenshtein's, ignoring letter case, and with a swap of two neighbors as one edit. */
static size_t edit_distance(const char *from, const char *to)
{
    size_t rows = strlen(from) + 1, columns = strlen(to) + 1;
    AUTO_FREE size_t *table = allocate(rows * columns, sizeof *table);
    for (size_t i = 0; i < rows; i++)
        for (size_t j = 0; j < columns; j++) {
            size_t *here = &table[i * columns + j];
            *here = i + j;
            if (!i || !j)
                continue;
            const size_t *above = here - columns;
            *here =
                MIN(above[-1] + !same_letter(from[i - 1], to[j - 1]), MIN(*above, here[-1]) + 1);
            if (i > 1 && j > 1 && same_letter(from[i - 1], to[j - 2]) &&
                same_letter(from[i - 2], to[j - 1]))
                *here = MIN(*here, (above - columns)[-2] + 1);
        }
    return table[rows * columns - 1];
}

/* Close is an edit for every four letters, three at most; or three letters or more of its start. */
void suggestion_offer(struct suggestion *suggestion, const char *candidate)
{
    size_t used = strlen(suggestion->choices), length = strlen(suggestion->typed);
    snprintf(suggestion->choices + used, sizeof suggestion->choices - used, "%s%s",
             used ? ", " : "", candidate);
    size_t distance = edit_distance(suggestion->typed, candidate);
    bool is_close = distance <= MIN((length + 2) / 4, 3) ||
                    (length >= 3 && strncasecmp(suggestion->typed, candidate, length) == 0);
    if (is_close && (!suggestion->nearest || distance < suggestion->distance)) {
        suggestion->nearest = candidate;
        suggestion->distance = distance;
    }
}

void suggestion_append(const struct suggestion *suggestion)
{
    size_t listed = strlen(suggestion->choices);
    if (suggestion->nearest)
        failure_append("; did you mean '%s%s%s'?", suggestion->before ?: "", suggestion->nearest,
                       suggestion->after ?: "");
    else if (listed && listed < sizeof suggestion->choices - 1)
        failure_append("; the choices are %s", suggestion->choices);
}

bool has_ending(const char *name, const char *ending)
{
    size_t length = strlen(name), tail = strlen(ending);
    return length >= tail && strcasecmp(name + length - tail, ending) == 0;
}
