#include "parse.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "common/memory.h"

enum { DEPTH_MAX = 32 };

static const struct {
    const char *owner, *name; /* the owner is a member of the record, or "" for the record */
} deferred[] = {
    {"", "slices"}, {"baseline", "slices"}, {"metrics", "trials"}, {"metrics", "timeline"}};

struct span {
    const char *start, *end;
};

/* A line, as it is copied with a 0 in the place of each deferred list. */
struct scan {
    const char *uncopied;
    char *out;
    struct span lists[COUNT_OF(deferred)];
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

static void cut_if_deferred(struct scan *scan, struct span owner, struct span key,
                            struct span value, int depth)
{
    for (size_t i = 0; i < COUNT_OF(deferred); i++) {
        if (depth != (*deferred[i].owner ? 2 : 1) || !span_is(key, deferred[i].name) ||
            !span_is(owner, deferred[i].owner))
            continue;
        scan->out = mempcpy(scan->out, scan->uncopied, (size_t)(value.start - scan->uncopied));
        *scan->out++ = '0';
        scan->uncopied = value.end;
        scan->lists[i] = value;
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
        cut_if_deferred(scan, owner, key, value, depth);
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

json_t *parse_record(const char *text, size_t length, bool defer_lists, bool *unfinished)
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
    if (!defer_lists)
        return load(text, length, unfinished);
    scan.out = mempcpy(scan.out, scan.uncopied, (size_t)(text + length - scan.uncopied));
    json_t *record = load(copy, (size_t)(scan.out - copy), unfinished);
    *unfinished = false;
    for (size_t i = 0; i < COUNT_OF(deferred); i++) {
        struct span list = scan.lists[i];
        json_t *owner = *deferred[i].owner ? json_object_get(record, deferred[i].owner) : record;
        if (list.start)
            json_object_set_new(owner, deferred[i].name,
                                json_stringn_nocheck(list.start, (size_t)(list.end - list.start)));
    }
    return record;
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
        double number = strtod(++at, &end);
        numbers[(*count)++] = end == at ? NAN : number;
    }
    return numbers;
}
