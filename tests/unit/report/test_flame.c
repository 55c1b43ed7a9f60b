/* The layout of flame graphs, from good, odd and oversized stacks. */
#include <stdlib.h>

#include "common/memory.h"
#include "report/flame.h"
#include "results/store/members.h"
#include "unit.h"

static json_t *layout_of(const char *stacks)
{
    AUTO_FREE char *text = strdup(stacks);
    return flame_layout(text);
}

static void assert_frames(const char *stacks, const char *expected)
{
    json_auto_t *flame = layout_of(stacks);
    assert_non_null(flame);
    AUTO_FREE char *frames = compact_json(json_object_get(flame, "frames"));
    assert_string_equal(frames, expected);
}

static void stacks_merge_in_any_order(void **state)
{
    (void)state;
    assert_frames("a;c 2\na.part 4\na 1\r\n\na;b 3\na;c 5\n",
                  "[[\"a\",0,0,11],[\"b\",1,0,3],[\"c\",1,3,7],[\"a.part\",0,11,4]]");
}

static void names_keep_their_spaces_and_bad_bytes_are_escaped(void **state)
{
    (void)state;
    assert_frames("f [virtio net];\xff 2", "[[\"f [virtio net]\",0,0,2],[\"\\\\xff\",1,0,2]]");
}

static void a_narrow_frame_is_left_out_but_keeps_its_place(void **state)
{
    (void)state;
    assert_frames("a 1\nb 9999", "[[\"b\",0,1,9999]]");
}

static void endless_recursion_is_cut_off(void **state)
{
    (void)state;
    enum { DEPTH = 1000000 };
    AUTO_FREE char *stacks = allocate(DEPTH + sizeof " 1", 1);
    memset(stacks, ';', DEPTH);
    memcpy(stacks + DEPTH, " 1", sizeof " 1");
    json_auto_t *flame = flame_layout(stacks);
    assert_int_equal(json_array_size(json_object_get(flame, "frames")), 128);
}

static void damage_is_refused_with_its_line(void **state)
{
    (void)state;
    static const char *const damaged[] = {"a 1\nb", "a 1\nb -1", "a 1\nb 1.5",
                                          "a 1\nb 99999999999999999999"};
    for (size_t i = 0; i < COUNT_OF(damaged); i++) {
        assert_null(layout_of(damaged[i]));
        assert_string_equal(failure_message(), "line 2: it does not end with a number of samples");
    }
    assert_null(layout_of("a 0\n"));
    assert_string_equal(failure_message(), "it holds no samples");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(stacks_merge_in_any_order),
        cmocka_unit_test(names_keep_their_spaces_and_bad_bytes_are_escaped),
        cmocka_unit_test(a_narrow_frame_is_left_out_but_keeps_its_place),
        cmocka_unit_test(endless_recursion_is_cut_off),
        cmocka_unit_test(damage_is_refused_with_its_line),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
