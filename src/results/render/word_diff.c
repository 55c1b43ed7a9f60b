#include "word_diff.h"

#include <stdlib.h>
#include <sys/param.h>

#include "common/memory.h"
#include "results/store/members.h"

enum { WORDS_SHOWN = 16, LOOKAHEAD_WORDS = 200, MATCH_WORDS = 3 };

struct words {
    char *text, **items;
    size_t count;
};

static struct words split(const char *text)
{
    struct words words = {format_text("%s", text), allocate(strlen(text) / 2 + 1, sizeof(char *)),
                          0};
    for (char *rest = words.text, *word; (word = strsep(&rest, " "));)
        if (*word)
            words.items[words.count++] = word;
    return words;
}

static void words_free(struct words *words)
{
    free(words->text);
    free(words->items);
}

/* For MATCH_WORDS, or to the end of both. */
static bool agree_from(const struct words *left, size_t i, const struct words *right, size_t j)
{
    for (size_t end = i + MATCH_WORDS; i < end; i++, j++) {
        if (i >= left->count || j >= right->count)
            return i == left->count && j == right->count;
        if (strcmp(left->items[i], right->items[j]) != 0)
            return false;
    }
    return true;
}

/* Moves both places on to the nearest ones where the texts agree again. */
static void pass_difference(const struct words *left, size_t *i, const struct words *right,
                            size_t *j)
{
    for (size_t distance = 1; distance < LOOKAHEAD_WORDS; distance++) {
        for (size_t step = 0; step <= distance; step++) {
            if (agree_from(left, *i + step, right, *j + distance - step)) {
                *i += step;
                *j += distance - step;
                return;
            }
        }
    }
    *i = left->count;
    *j = right->count;
}

static json_t *excerpt(const struct words *words, size_t start, size_t end, size_t context)
{
    start -= MIN(start, context);
    end = MIN(MIN(end + context, words->count), start + WORDS_SHOWN);
    AUTO_FREE char *text = start ? format_text("…") : NULL;
    for (size_t i = start; i < end; i++)
        text_append(&text, " ", words->items[i]);
    if (end < words->count && (end > start || !start))
        text_append(&text, " ", "…");
    return json_text(text ?: "");
}

json_t *word_diff(const char *before, const char *after, size_t context)
{
    AUTO(words_free) struct words left = split(before), right = split(after);
    json_t *runs = json_array();
    for (size_t i = 0, j = 0; i < left.count || j < right.count;) {
        if (i < left.count && j < right.count && strcmp(left.items[i], right.items[j]) == 0) {
            i++;
            j++;
            continue;
        }
        size_t left_start = i, right_start = j;
        pass_difference(&left, &i, &right, &j);
        json_array_append_new(runs, json_pack("[oo]", excerpt(&left, left_start, i, context),
                                              excerpt(&right, right_start, j, context)));
    }
    return runs;
}
