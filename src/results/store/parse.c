#include "parse.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "common/memory.h"

enum { DEPTH_MAX = 32 };

/* The members that are cut out of a line before jansson sees it. */
static const struct {
    const char *owner, *name; /* the owner is a member of the record, or "" for the record */
    bool recurs;              /* it is parsed once for each text; the others stay text */
} cuts[] = {
    {"", "slices", false},
    {"baseline", "slices", false},
    {"metrics", "trials", false},
    {"metrics", "timeline", false},
    {"", "params", true},
    {"", "tester", true},
    {"dut", "vulnerabilities", true},
};

struct span {
    const char *start, *end;
};

/* A line, as it is copied with a 0 in the place of each member that is cut. */
struct scan {
    const char *uncopied;
    char *out;
    struct span members[COUNT_OF(cuts)];
};

bool is_deferred_list(const char *name)
{
    return strcmp(name, "trials") == 0 || strcmp(name, "timeline") == 0;
}

/* Each of these returns what follows, or NULL where the syntax is wrong. */

static const char *skip_blanks(const char *at)
{
    while (at && *at && *at <= ' ' && strchr(" \t\r\n", *at))
        at++;
    return at;
}

static const char *skip_string(const char *at)
{
    if (*at++ != '"')
        return NULL;
    for (; *at != '"'; at++)
        if ((unsigned char)*at < ' ' || (*at == '\\' && !*++at))
            return NULL;
    return at + 1;
}

static const char *skip_digits(const char *at)
{
    if (!isdigit((unsigned char)*at))
        return NULL;
    while (isdigit((unsigned char)*at))
        at++;
    return at;
}

static const char *skip_scalar(const char *at)
{
    static const char *const words[] = {"null", "true", "false"};
    for (size_t i = 0; *at > '9' && i < COUNT_OF(words); i++)
        if (strncmp(at, words[i], strlen(words[i])) == 0)
            return at + strlen(words[i]);
    at = skip_digits(at + (*at == '-'));
    if (at && *at == '.')
        at = skip_digits(at + 1);
    if (at && (*at == 'e' || *at == 'E'))
        at = skip_digits(at + 1 + (at[1] == '+' || at[1] == '-'));
    return at;
}

static const char *skip_value(struct scan *scan, const char *at, struct span key, int depth);

static bool span_is(struct span span, const char *text)
{
    return (size_t)(span.end - span.start) == strlen(text) &&
           memcmp(span.start, text, strlen(text)) == 0;
}

static void cut_if_listed(struct scan *scan, struct span owner, struct span key, struct span value,
                          int depth)
{
    for (size_t i = 0; i < COUNT_OF(cuts); i++) {
        if (depth != (*cuts[i].owner ? 2 : 1) || !span_is(key, cuts[i].name) ||
            !span_is(owner, cuts[i].owner))
            continue;
        scan->out = mempcpy(scan->out, scan->uncopied, (size_t)(value.start - scan->uncopied));
        *scan->out++ = '0';
        scan->uncopied = value.end;
        scan->members[i] = value;
    }
}

static const char *skip_member(struct scan *scan, const char *at, struct span owner, int depth)
{
    const char *end = skip_string(at), *colon = skip_blanks(end);
    if (!colon || *colon != ':')
        return NULL;
    struct span key = {at + 1, end - 1}, value = {.start = skip_blanks(colon + 1)};
    value.end = skip_value(scan, value.start, key, depth);
    if (value.end && (*value.start == '[' || *value.start == '{'))
        cut_if_listed(scan, owner, key, value, depth);
    return value.end;
}

static const char *skip_value(struct scan *scan, const char *at, struct span key, int depth)
{
    if (*at != '[' && *at != '{')
        return *at == '"' ? skip_string(at) : skip_scalar(at);
    char close = *at == '[' ? ']' : '}';
    at = skip_blanks(at + 1);
    if (*at == close)
        return at + 1;
    for (; depth < DEPTH_MAX; at = skip_blanks(at + 1)) {
        at = skip_blanks(close == ']' ? skip_value(scan, at, key, depth + 1)
                                      : skip_member(scan, at, key, depth + 1));
        if (!at || *at != ',')
            return at && *at == close ? at + 1 : NULL;
    }
    return NULL;
}

/* jansson blames a word, a number or a character that is cut short, and not the end of the text. */
static bool stops_too_soon(const json_error_t *error, const char *text, size_t length)
{
    enum json_error_code code = json_error_code(error);
    size_t at = (size_t)error->position;
    while (code == json_error_invalid_utf8 && at < length && !isascii(text[at]))
        at++;
    return at == length && code != json_error_end_of_input_expected;
}

static json_t *load(const char *text, size_t length, bool *unfinished)
{
    json_error_t error;
    json_t *value = json_loadb(text, length, JSON_DECODE_ANY | JSON_ALLOW_NUL, &error);
    *unfinished = !value && stops_too_soon(&error, text, length);
    if (!value)
        failure_set("not JSON (%s)", error.text);
    return value;
}

static json_t *load_once(struct span span, json_t *known)
{
    size_t length = (size_t)(span.end - span.start);
    json_t *value = json_incref(json_object_getn(known, span.start, length));
    if (!value && (value = load(span.start, length, &(bool){false})))
        json_object_setn_nocheck(known, span.start, length, value);
    return value;
}

static bool put_back(json_t *record, const struct scan *scan, json_t *known)
{
    for (size_t i = 0; i < COUNT_OF(cuts); i++) {
        struct span span = scan->members[i];
        if (!span.start)
            continue;
        json_t *value = cuts[i].recurs
                            ? load_once(span, known)
                            : json_stringn_nocheck(span.start, (size_t)(span.end - span.start));
        if (!value)
            return false;
        json_object_set_new(*cuts[i].owner ? json_object_get(record, cuts[i].owner) : record,
                            cuts[i].name, value);
    }
    return true;
}

json_t *parse_record(const char *text, size_t length, json_t *known, bool *unfinished)
{
    AUTO_FREE char *copy = reallocate(NULL, length + 1, 1);
    struct scan scan = {.uncopied = text, .out = copy};
    const char *end = skip_value(&scan, skip_blanks(text), (struct span){text, text}, 0);
    if (!end) {
        json_auto_t *too_deep = load(text, length, unfinished);
        if (too_deep)
            failure_set("values are nested more than %d deep", DEPTH_MAX);
        return NULL;
    }
    if (!known)
        return load(text, length, unfinished);
    scan.out = mempcpy(scan.out, scan.uncopied, (size_t)(text + length - scan.uncopied));
    json_auto_t *record = load(copy, (size_t)(scan.out - copy), unfinished);
    *unfinished = false;
    return record && put_back(record, &scan, known) ? json_incref(record) : NULL;
}

json_t *parse_deferred(const json_t *metrics, const char *name)
{
    const char *text = json_string_value(json_object_get(metrics, name));
    return text ? json_loads(text, JSON_ALLOW_NUL, NULL) : NULL;
}

double *parse_slices(const json_t *owner, const char *name, size_t *count)
{
    const char *text = json_string_value(json_object_get(owner, "slices")) ?: "";
    AUTO_FREE char *key = format_text("\"%s\"", name);
    const char *at = strstr(text, key);
    *count = 0;
    if (!at || !(at = strchr(at, '[')))
        return NULL;
    double *numbers = reallocate(NULL, strcspn(at, "]"), sizeof *numbers);
    for (char *end; *at == '[' || *at == ','; at = end + strcspn(end, ",]")) {
        double number = (double)strtol(++at, &end, 10); /* several times as fast */
        if (*end == '.' || *end == 'e' || *end == 'E')
            number = strtod(at, &end);
        numbers[(*count)++] = end == at ? NAN : number;
    }
    return numbers;
}
