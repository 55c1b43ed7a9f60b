/* The record parser, against jansson's own. */
#include <string.h>

#include "results/parse.h"
#include "unit.h"

static const char sample[] =
    "{\"a\":[1,-2.5e3,true,null,{\"b\":\"\\u00b5\\n\\\"\"}],\"big\":9007199254740993,\"e\":{}}";

static bool unfinished;

static void assert_parses_as(const char *text, const char *unwanted, const char *expected)
{
    json_auto_t *ours = parse_json(text, strlen(text), unwanted, &unfinished);
    json_auto_t *theirs = json_loads(expected, 0, NULL);
    assert_true(json_equal(ours, theirs));
}

static void it_builds_what_jansson_does(void **state)
{
    (void)state;
    assert_parses_as(sample, NULL, sample);
}

static void unwanted_members_are_left_out(void **state)
{
    (void)state;
    assert_parses_as("{\"x\":[{\"x\":1,\"y\":[]},2],\"a\":{\"x\":null,\"b\":1},\"c\":2}", "x",
                     "{\"a\":{\"b\":1},\"c\":2}");
}

static void no_part_of_a_line_passes_for_the_whole(void **state)
{
    (void)state;
    for (size_t length = 0; length < strlen(sample); length++) {
        assert_null(parse_json(sample, length, "a", &unfinished));
        assert_true(unfinished);
    }
}

static void damage_is_refused(void **state)
{
    (void)state;
    static const char *const lines[] = {"{\"x\":[1,,2]}",   "{}{}",         "{\"a\":1e999}",
                                        "{\"a\":\"\xff\"}", "{\"\xff\":1}", "{\"a\":NaN}"};
    for (size_t i = 0; i < sizeof lines / sizeof *lines; i++) {
        assert_null(parse_json(lines[i], strlen(lines[i]), "x", &unfinished));
        assert_false(unfinished);
    }
    char deep[200];
    memset(deep, '[', 100);
    memset(deep + 100, ']', 100);
    assert_null(parse_json(deep, sizeof deep, NULL, &unfinished));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_builds_what_jansson_does),
        cmocka_unit_test(unwanted_members_are_left_out),
        cmocka_unit_test(no_part_of_a_line_passes_for_the_whole),
        cmocka_unit_test(damage_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
