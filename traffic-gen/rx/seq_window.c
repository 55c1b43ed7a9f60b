#include "seq_window.h"

#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

#include "common/memory.h"
#include "packet/vector.h"

#define WORDS (SEQ_WINDOW_FRAMES / 64)

void seq_window_reset(struct seq_window *window, uint32_t flow_stride)
{
    *window = (struct seq_window){.flow_stride = flow_stride,
                                  .mask = WORDS - 1,
                                  .touched = window->touched,
                                  .words = window->words ? window->words
                                                         : allocate(WORDS, sizeof *window->words)};
}

void seq_window_reserve(struct seq_window *window, unsigned senders, uint64_t frames)
{
    window->mask = (WORDS >> (31 - __builtin_clz(senders))) - 1;
    uint32_t words = (uint32_t)MIN(frames / 64 + 1, window->mask + 1);
    const uint32_t step = (uint32_t)getpagesize() / sizeof *window->words;
    for (; window->touched < words + step; window->touched += step)
        window->words[MIN(window->touched, WORDS - 1)].arrived = 0;
}

void seq_window_free(struct seq_window *window)
{
    free(window->words);
    *window = (struct seq_window){0};
}

static void advance(struct seq_window *window, uint64_t number)
{
    uint64_t first = howmany(window->next, 64), end = number / 64 + 1;
    for (uint64_t word = end - MIN(end - first, window->mask + 1); word < end; word++)
        window->words[word & window->mask] = (struct seq_window_word){0};
    window->next = number + 1;
}

static bool own_flow_went_ahead(const struct seq_window *window, uint64_t number)
{
    for (uint64_t later = number + window->flow_stride; later > number && later < window->next;
         later += window->flow_stride)
        if (window->words[later / 64 & window->mask].arrived >> later % 64 & 1)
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
    else if (howmany(window->next, 64) - number / 64 > window->mask + 1)
        return ARRIVAL_IMPOSSIBLE;

    struct seq_window_word *word = &window->words[number / 64 & window->mask];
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

static void mark_range(struct seq_window *window, uint64_t first, uint64_t last)
{
    for (uint64_t number = first; number <= last; number = (number | 63) + 1) {
        uint64_t bits =
            UINT64_MAX << number % 64 & UINT64_MAX >> (63 - MIN(last, number | 63) % 64);
        struct seq_window_word *word = &window->words[number / 64 & window->mask];
        *word = (struct seq_window_word){word->arrived | bits, word->intact | bits};
    }
}

/* It takes no branch on the gaps, which are random. Only the first word can have earlier bits. */
ALWAYS_INLINE void mark_each(struct seq_window *window, const uint32_t *low_bits, size_t count)
{
    struct seq_window_word *words = window->words;
    const uint32_t mask = window->mask, first = low_bits[0] / 64 & mask;
    const struct seq_window_word before = words[first];
    uint64_t bits = 0;
    for (uint32_t i = 0, previous = first; i < count; i++) {
        uint32_t at = low_bits[i] / 64 & mask;
        bits = (bits & -(uint64_t)(at == previous)) | UINT64_C(1) << low_bits[i] % 64;
        words[at] = (struct seq_window_word){bits, bits};
        previous = at;
    }
    words[first].arrived |= before.arrived;
    words[first].intact |= before.intact;
}

FOR_EACH_CPU bool seq_window_add_rising(struct seq_window *window, const uint32_t *low_bits,
                                        size_t count, uint64_t sent)
{
    const uint32_t age = (uint32_t)sent - 1 - low_bits[0], span = low_bits[count - 1] - low_bits[0];
    uint32_t falls = 0;
    for (size_t i = 1; i < count; i++)
        falls |= low_bits[i] - low_bits[0] <= low_bits[i - 1] - low_bits[0];
    const uint64_t first = sent - 1 - age;
    if (falls || age >= sent || span > age || first < window->next || span / 64 >= window->mask)
        return false;
    advance(window, first + span);
    if (span == count - 1)
        mark_range(window, first, first + span);
    else
        mark_each(window, low_bits, count);
    window->received += count;
    return true;
}
