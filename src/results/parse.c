#include "parse.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <yajl/yajl_parse.h>

#include "common/memory.h"

enum { DEPTH_MAX = 32, KEY_BYTES = 1024, NUMBER_BYTES = 400 };

struct builder {
    json_t *open[DEPTH_MAX]; /* the containers being filled; the first holds the result */
    size_t depth;
    char key[KEY_BYTES];
    const char *unwanted;
    bool skipping;
    size_t skipped_depth;
};

/* Whether to pass over the next value. The member being skipped ends at its own depth. */
static bool skips(struct builder *builder)
{
    bool skipping = builder->skipping;
    builder->skipping = builder->skipped_depth > 0;
    return skipping;
}

static int add(struct builder *builder, json_t *value)
{
    json_t *parent = builder->open[builder->depth];
    if (json_is_array(parent))
        return json_array_append_new(parent, value) == 0;
    return json_object_set_new(parent, builder->key, value) == 0;
}

static int on_null(void *builder)
{
    return skips(builder) || add(builder, json_null());
}

static int on_boolean(void *builder, int value)
{
    return skips(builder) || add(builder, json_boolean(value));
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

static int on_number(void *builder, const char *digits, size_t length)
{
    return skips(builder) || add(builder, make_number(digits, length));
}

static int on_string(void *builder, const unsigned char *text, size_t length)
{
    return skips(builder) || add(builder, json_stringn((const char *)text, length));
}

static int on_key(void *context, const unsigned char *text, size_t length)
{
    struct builder *builder = context;
    if (builder->skipping)
        return true;
    if (length >= KEY_BYTES)
        return false;
    *(char *)mempcpy(builder->key, text, length) = '\0';
    builder->skipping = builder->unwanted && strcmp(builder->key, builder->unwanted) == 0;
    return true;
}

static int enter(struct builder *builder, json_t *(*make)(void))
{
    if (builder->skipping) {
        builder->skipped_depth++;
        return true;
    }
    if (builder->depth + 1 == DEPTH_MAX)
        return false;
    json_t *container = make();
    bool added = add(builder, container);
    builder->open[++builder->depth] = container;
    return added;
}

static int on_object(void *builder)
{
    return enter(builder, json_object);
}

static int on_array(void *builder)
{
    return enter(builder, json_array);
}

static int on_end(void *context)
{
    struct builder *builder = context;
    if (builder->skipping)
        builder->skipping = --builder->skipped_depth > 0;
    else
        builder->depth--;
    return true;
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

json_t *parse_json(const char *text, size_t length, const char *unwanted, bool *unfinished)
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
    struct builder builder = {.open = {result}, .unwanted = unwanted};
    yajl_handle parser = yajl_alloc(&callbacks, NULL, &builder);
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
