/* What the measures declare fits the table of keys and the shared metrics. */
#include "measure/measure.h"
#include "plan/keys.h"
#include "unit.h"

static void each_column_is_a_metric_and_some_is_a_headline(void **state)
{
    (void)state;
    for (size_t i = 0; measures[i]; i++) {
        const struct view *view = view_of(measures[i]->name);
        size_t headlines = 0;
        assert_non_null(view->title);
        for (const struct table_column *column = view->columns; column->path; column++) {
            assert_non_null(metric_at(column->path));
            assert_true(!column->replaced_by || metric_at(column->replaced_by));
            headlines += column->is_headline;
        }
        assert_true(headlines > 0);
    }
}

static void no_metric_is_declared_twice(void **state)
{
    (void)state;
    for (size_t i = 0; i < metric_count; i++)
        assert_ptr_equal(metric_at(all_metrics[i].path), &all_metrics[i]);
}

static bool is_key(const char *name)
{
    for (size_t i = 0; i < key_count; i++)
        if (strcmp(keys[i].name, name) == 0)
            return true;
    return false;
}

static void each_declared_key_exists(void **state)
{
    (void)state;
    for (size_t i = 0; measures[i]; i++) {
        for (const char *const *key = measures[i]->keys; key && *key; key++)
            assert_true(is_key(*key));
        assert_true(!measures[i]->implied_by || is_key(measures[i]->implied_by));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_column_is_a_metric_and_some_is_a_headline),
        cmocka_unit_test(no_metric_is_declared_twice),
        cmocka_unit_test(each_declared_key_exists),
    };
    measures_declare();
    return cmocka_run_group_tests(tests, NULL, NULL);
}
