#include "unit.h"

#include <string.h>

#include "common/memory.h"
#include "input/map_file.h"

static bool parse(const char *text, struct map_layout layout, struct attachment *entries)
{
    AUTO_FREE char *copy = format_text("%s", text);
    return map_file_parse(copy, &layout, entries);
}

static void each_word_becomes_the_bytes_that_a_program_looks_up(void **state)
{
    (void)state;
    static const struct {
        const char *text;
        struct map_layout layout;
        uint8_t entry[32];
    } cases[] = {
        {"192.0.2.9", {4, 2, false, false}, {1, 0, 0, 0, 192, 0, 2, 9, 1, 0}},
        {"# a\n\n192.0.2.9/24 ; b",
         {8, 1, true, false},
         {3, 0, 0, 0, 24, 0, 0, 0, 192, 0, 2, 0, 1}},
        {"192.0.2.0/24;7", {8, 1, true, true}, {1, 0, 0, 0, 28, 0, 0, 0, 252, 0, 0, 32, 7}},
        {"\"2001:db8::1\",0", {16, 1, false, false}, {1, 0, 0, 0, 0x20, 1, 0xd, 0xb8, [19] = 1}},
        {"htons(53)\t0x0102", {4, 4, false, true}, {1, 0, 0, 0, 0, 53, 0, 0, 2, 1}},
        {"02:00:00:00:0a:FF 010", {6, 1, false, true}, {1, 0, 0, 0, 2, 0, 0, 0, 10, 255, 10}},
        {"hex:c000aB 10.0.0.16", {3, 4, false, true}, {1, 0, 0, 0, 192, 0, 171, 240, 160, 0, 1}},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        AUTO(message_free) struct message found = {0};
        assert_true(parse(cases[i].text, cases[i].layout, &found.attachment));
        assert_int_equal(found.attachment.bytes,
                         4 + cases[i].layout.key_bytes + cases[i].layout.value_bytes);
        assert_memory_equal(found.attachment.data, cases[i].entry, found.attachment.bytes);
    }
}

static void a_refusal_names_the_line_and_the_word(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"1\naddress,count", "line 2: 'address' is no address"},
        {"10.0.0.0/8", "line 1: '10.0.0.0/8' is a prefix, which only"},
        {"::1", "line 1: '::1' takes 16 bytes, and the map's keys have 4"},
        {"1 256", "line 1: '256' takes 2 bytes, and the map's values have 1"},
        {"1 2 3", "line 1: '3' follows a key and a value"},
        {"hex:123", "line 1: hex: takes pairs"},
        {"htons(65536)", "line 1: 'htons(65536)' is no"},
        {"-1", "line 1: '-1' is no"},
        {"18446744073709551616", "line 1: '18446744073709551616' is no"},
        {"10.0.0.1/33", "line 1: '10.0.0.1/33' is no"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        AUTO(message_free) struct message found = {0};
        assert_false(
            parse(cases[i][0], (struct map_layout){4, 1, false, false}, &found.attachment));
        AUTO_FREE char *start = format_text("%.*s", (int)strlen(cases[i][1]), failure_message());
        assert_string_equal(start, cases[i][1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_word_becomes_the_bytes_that_a_program_looks_up),
        cmocka_unit_test(a_refusal_names_the_line_and_the_word),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
