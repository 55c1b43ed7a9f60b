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

/* Levenshtein's, ignoring letter case. */
static size_t edit_distance(const char *from, const char *to)
{
    size_t length = strlen(to);
    AUTO_FREE size_t *row = allocate(length + 1, sizeof *row);
    for (size_t j = 0; j <= length; j++)
        row[j] = j;
    for (; *from; from++) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j <= length; j++) {
            bool differ = tolower((unsigned char)*from) != tolower((unsigned char)to[j - 1]);
            size_t replaced = diagonal + differ;
            diagonal = row[j];
            row[j] = MIN(replaced, MIN(row[j], row[j - 1]) + 1);
        }
    }
    return row[length];
}

void suggestion_offer(struct suggestion *suggestion, const char *candidate)
{
    size_t distance = edit_distance(suggestion->typed, candidate);
    if (!suggestion->nearest || distance < suggestion->distance) {
        suggestion->nearest = candidate;
        suggestion->distance = distance;
    }
}
