#include "seq_window.h"

#include <stdlib.h>
#include <sys/param.h>

#include "common/memory.h"

#define WORDS (SEQ_WINDOW_FRAMES / 64)

void seq_window_reset(struct seq_window *window, uint32_t flow_stride)
{
    *window = (struct seq_window){.flow_stride = flow_stride,
                                  .words = window->words ? window->words
                                                         : allocate(WORDS, sizeof *window->words)};
}

void seq_window_free(struct seq_window *window)
{
    free(window->words);
    window->words = NULL;
}

static void advance(struct seq_window *window, uint64_t number)
{
    uint64_t first = howmany(window->next, 64), end = number / 64 + 1;
    for (uint64_t word = end - MIN(end - first, WORDS); word < end; word++)
        window->words[word % WORDS] = (struct seq_window_word){0};
    window->next = number + 1;
}

static bool own_flow_went_ahead(const struct seq_window *window, uint64_t number)
{
    for (uint64_t later = number + window->flow_stride; later > number && later < window->next;
         later += window->flow_stride)
        if (window->words[later / 64 % WORDS].arrived >> later % 64 & 1)
            return true;
    return false;
}

enum arrival seq_window_add_any(struct seq_window *window, uint32_t low_bits, uint64_t sent,
                                bool intact)
{
    uint64_t age = (uint32_t)((uint32_t)sent - 1 - low_bits);
    if (age >= sent)
        return ARRIVAL_IMPOSSIBLE;
    uint64_t number = sent - 1 - age;
    bool overtaken = number < window->next;
    if (!overtaken)
        advance(window, number);
    else if (howmany(window->next, 64) - number / 64 > WORDS)
        return ARRIVAL_IMPOSSIBLE;

    struct seq_window_word *word = &window->words[number / 64 % WORDS];
    uint64_t bit = UINT64_C(1) << number % 64;
    bool repeated = word->arrived & bit;
    word->arrived |= bit;
    window->duplicated += repeated;
    window->reordered += overtaken && !repeated;
    window->reordered_in_flow += overtaken && !repeated && own_flow_went_ahead(window, number);
    window->corrupted += !repeated && !intact;
    if (!intact || word->intact & bit)
        return ARRIVAL_OTHER;
    word->intact |= bit;
    window->received++;
    window->corrupted -= repeated; /* an intact copy makes up for a damaged one */
    return ARRIVAL_FIRST_INTACT;
}
