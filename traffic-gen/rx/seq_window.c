#include "seq_window.h"

#include <stdlib.h>
#include <sys/param.h>

#include "common/memory.h"

#define WORDS (LEDGER_WINDOW / 64)

void ledger_reset(struct ledger *ledger, uint32_t flow_stride)
{
    *ledger = (struct ledger){.flow_stride = flow_stride,
                              .words = ledger->words ? ledger->words
                                                     : allocate(WORDS, sizeof *ledger->words)};
}

void ledger_free(struct ledger *ledger)
{
    free(ledger->words);
    ledger->words = NULL;
}

static void advance(struct ledger *ledger, uint64_t number)
{
    uint64_t first = howmany(ledger->next, 64), end = number / 64 + 1;
    for (uint64_t word = end - MIN(end - first, WORDS); word < end; word++)
        ledger->words[word % WORDS] = (struct ledger_word){0};
    ledger->next = number + 1;
}

static bool own_flow_went_ahead(const struct ledger *ledger, uint64_t number)
{
    for (uint64_t later = number + ledger->flow_stride; later > number && later < ledger->next;
         later += ledger->flow_stride)
        if (ledger->words[later / 64 % WORDS].arrived >> later % 64 & 1)
            return true;
    return false;
}

enum arrival ledger_enter_any(struct ledger *ledger, uint32_t low_bits, uint64_t sent, bool intact)
{
    uint64_t age = (uint32_t)((uint32_t)sent - 1 - low_bits);
    if (age >= sent)
        return ARRIVAL_IMPOSSIBLE;
    uint64_t number = sent - 1 - age;
    bool overtaken = number < ledger->next;
    if (!overtaken)
        advance(ledger, number);
    else if (howmany(ledger->next, 64) - number / 64 > WORDS)
        return ARRIVAL_IMPOSSIBLE;

    struct ledger_word *word = &ledger->words[number / 64 % WORDS];
    uint64_t bit = UINT64_C(1) << number % 64;
    bool repeated = word->arrived & bit;
    word->arrived |= bit;
    ledger->duplicated += repeated;
    ledger->reordered += overtaken && !repeated;
    ledger->reordered_in_flow += overtaken && !repeated && own_flow_went_ahead(ledger, number);
    ledger->corrupted += !repeated && !intact;
    if (!intact || word->intact & bit)
        return ARRIVAL_OTHER;
    word->intact |= bit;
    ledger->received++;
    ledger->corrupted -= repeated; /* an intact copy makes up for a damaged one */
    return ARRIVAL_FIRST_INTACT;
}
