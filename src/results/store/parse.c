#include "parse.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <yajl/yajl_parse.h>

#include "common/memory.h"

enum { DEPTH_MAX = 32, KEY_BYTES = 1024, NUMBER_BYTES = 400 };
enum { RECORD_DEPTH = 1, METRICS_DEPTH = 2 };

struct builder {
    yajl_handle parser;
    const char *text;
    json_t *open[DEPTH_MAX]; /* the containers being filled; the first holds the result */
    size_t depth;
    char key[KEY_BYTES];
    bool defer_lists;
    const char *deferred;  /* where the list being passed over starts, or NULL */
    size_t deferred_depth; /* how many containers are open within it */
};

bool is_deferred_list(const char *name)
{
    return strcmp(name, "trials") == 0 || strcmp(name, "timeline") == 0;
}

static int add(struct builder *builder, json_t *value)
{
    json_t *parent = builder->open[builder->depth];
    if (json_is_array(parent))
        return json_array_append_new(parent, value) == 0;
    return json_object_set_new(parent, builder->key, value) == 0;
}

static int on_null(void *context)
{
    struct builder *builder = context;
    return builder->deferred || add(builder, json_null());
}

static int on_boolean(void *context, int value)
{
    struct builder *builder = context;
    return builder->deferred || add(builder, json_boolean(value));
}

static json_t *make_number(const char *digits, size_t length)
{
    char text[NUMBER_BYTES], *end;
    if (length >= sizeof text)
        return NULL;
    *(char *)mempcpy(text, digits, length) = '\0';
    errno = 0;
    long long whole = strtoll(text, &end, 10);
    return !*end && !errno ? json_integer(whole) : json_real(strtod(text, NULL));
}

static int on_number(void *context, const char *digits, size_t length)
{
    struct builder *builder = context;
    return builder->deferred || add(builder, make_number(digits, length));
}

static int on_string(void *context, const unsigned char *text, size_t length)
{
    struct builder *builder = context;
    return builder->deferred || add(builder, json_stringn((const char *)text, length));
}

static int on_key(void *context, const unsigned char *text, size_t length)
{
    struct builder *builder = context;
    if (builder->deferred)
        return true;
    if (length >= KEY_BYTES)
        return false;
    *(char *)mempcpy(builder->key, text, length) = '\0';
    return true;
}

static int enter(struct builder *builder, json_t *(*make)(void))
{
    if (builder->deferred) {
        builder->deferred_depth++;
        return true;
    }
    if (builder->depth + 1 == DEPTH_MAX)
        return false;
    json_t *container = make();
    bool added = add(builder, container);
    builder->open[++builder->depth] = container;
    return added;
}

static int on_object(void *context)
{
    return enter(context, json_object);
}

/* Just past the token that the parser is reporting. */
static const char *position(const struct builder *builder)
{
    return builder->text + yajl_get_bytes_consumed(builder->parser);
}

static bool starts_deferred_list(const struct builder *builder)
{
    return builder->defer_lists && !builder->deferred && builder->depth == METRICS_DEPTH &&
           json_is_object(builder->open[METRICS_DEPTH]) && is_deferred_list(builder->key) &&
           builder->open[METRICS_DEPTH] == json_object_get(builder->open[RECORD_DEPTH], "metrics");
}

static int on_array(void *context)
{
    struct builder *builder = context;
    if (starts_deferred_list(builder))
        builder->deferred = position(builder) - strlen("[");
    return enter(builder, json_array);
}

static int on_end(void *context)
{
    struct builder *builder = context;
    const char *list = builder->deferred;
    if (!list)
        builder->depth--;
    if (!list || --builder->deferred_depth > 0)
        return true;
    builder->deferred = NULL;
    return add(builder, json_stringn_nocheck(list, (size_t)(position(builder) - list)));
}

static void explain(yajl_handle parser, yajl_status status)
{
    char *message = (char *)yajl_get_error(parser, 0, NULL, 0);
    if (status == yajl_status_client_canceled)
        failure_set("a value is too large, too deeply nested, or not UTF-8");
    else
        failure_set("not JSON (%.*s)", (int)strcspn(message, ".\n"), message);
    yajl_free_error(parser, (unsigned char *)message);
}

json_t *parse_record(const char *text, size_t length, bool defer_lists, bool *unfinished)
{
    static const yajl_callbacks callbacks = {
        .yajl_null = on_null,
        .yajl_boolean = on_boolean,
        .yajl_number = on_number,
        .yajl_string = on_string,
        .yajl_start_map = on_object,
        .yajl_map_key = on_key,
        .yajl_end_map = on_end,
        .yajl_start_array = on_array,
        .yajl_end_array = on_end,
    };
    json_auto_t *result = json_array();
    struct builder builder = {.text = text, .open = {result}, .defer_lists = defer_lists};
    yajl_handle parser = builder.parser = yajl_alloc(&callbacks, NULL, &builder);
    yajl_config(parser, yajl_dont_validate_strings, 1); /* jansson does that */
    yajl_status status = yajl_parse(parser, (const unsigned char *)text, length);
    bool sound_so_far = status == yajl_status_ok;
    if (sound_so_far)
        status = yajl_complete_parse(parser);
    *unfinished = sound_so_far && status != yajl_status_ok;
    if (status != yajl_status_ok)
        explain(parser, status);
    yajl_free(parser);
    return status == yajl_status_ok ? json_incref(json_array_get(result, 0)) : NULL;
}

json_t *parse_deferred(const json_t *metrics, const char *name)
{
    const json_t *text = json_object_get(metrics, name);
    bool unfinished;
    if (!json_is_string(text))
        return NULL;
    return parse_record(json_string_value(text), json_string_length(text), false, &unfinished);
}
