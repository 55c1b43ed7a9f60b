/* The record parser, against jansson's own. */
#include <string.h>

#include "common/memory.h"
#include "results/store/parse.h"
#include "unit.h"

static const char sample[] =
    "{\"a\":[1,-2.5e3,true,null,{\"b\":\"\\u00b5\\n\\\"\"}],\"params\":{\"c\":\"d\"},"
    "\"big\":9007199254740993,\"e\":{}}";

static bool unfinished;

static const char record[] = "{\"dut\":{\"trials\":[1]},\"metrics\":{\"trials\" : "
                             "[{\"x\":\"]\",\"trials\":[]}, 2] ,\"n\":3}}";

static json_t *parse(const char *text, size_t length)
{
    AUTO_FREE char *line = format_text("%.*s", (int)length, text);
    json_auto_t *known = json_object();
    return parse_record(line, length, known, &unfinished);
}

static void assert_is(const json_t *ours, const char *expected)
{
    json_auto_t *theirs = json_loads(expected, JSON_DECODE_ANY, NULL);
    assert_true(json_equal(ours, theirs));
}

static void it_builds_what_jansson_does(void **state)
{
    (void)state;
    json_auto_t *plain = parse(sample, strlen(sample));
    assert_is(plain, sample);
    json_auto_t *whole = parse_record(record, strlen(record), NULL, &unfinished);
    assert_is(whole, record);
}

static void only_the_lists_among_the_metrics_are_deferred(void **state)
{
    (void)state;
    json_auto_t *parsed = parse(record, strlen(record));
    const json_t *metrics = json_object_get(parsed, "metrics");
    assert_is(json_object_get(parsed, "dut"), "{\"trials\":[1]}");
    assert_is(json_object_get(metrics, "n"), "3");
    assert_true(json_is_string(json_object_get(metrics, "trials")));
    json_auto_t *trials = parse_deferred(metrics, "trials");
    assert_is(trials, "[{\"x\":\"]\",\"trials\":[]},2]");
    assert_null(parse_deferred(metrics, "timeline"));
}

static void no_part_of_a_line_passes_for_the_whole(void **state)
{
    (void)state;
    static const char *const lines[] = {record, sample, "{\"a\":\"µs 日本 😀\"}"};
    for (size_t i = 0; i < COUNT_OF(lines); i++) {
        for (size_t length = 0; length < strlen(lines[i]); length++) {
            assert_null(parse(lines[i], length));
            assert_true(unfinished);
        }
    }
}

static void damage_is_refused(void **state)
{
    (void)state;
    static const char *const lines[] = {"{\"metrics\":{\"trials\":[1,,2]}}",
                                        "{\"slices\":{\"round\":[1.2.3]}}",
                                        "{\"params\":{\"a\":\"\xff\"}}",
                                        "{}{}",
                                        "{\"a\":1e999}",
                                        "{\"a\":\"\xff\"}",
                                        "{\"\xff\":1}",
                                        "{\"a\":NaN}"};
    for (size_t i = 0; i < sizeof lines / sizeof *lines; i++) {
        assert_null(parse(lines[i], strlen(lines[i])));
        assert_false(unfinished);
    }
    char deep[200];
    memset(deep, '[', 100);
    memset(deep + 100, ']', 100);
    assert_null(parse(deep, sizeof deep));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_builds_what_jansson_does),
        cmocka_unit_test(only_the_lists_among_the_metrics_are_deferred),
        cmocka_unit_test(no_part_of_a_line_passes_for_the_whole),
        cmocka_unit_test(damage_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
