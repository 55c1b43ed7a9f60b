/* Accounts for every frame of a stream by its number: received, corrupted, duplicated, reordered.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* A frame that this many later ones have overtaken is too late to count. */
#define LEDGER_WINDOW (UINT64_C(1) << 26)

struct ledger_word {
    uint64_t arrived, intact; /* a bit for each of 64 frames */
};

struct ledger {
    uint64_t next; /* one past the highest number that has arrived */
    uint64_t received, corrupted, duplicated, reordered;
    uint64_t reordered_in_flow; /* of those: overtaken by a frame of their own flow */
    uint32_t flow_stride;       /* frames this far apart are of one flow; 0 if none are */
    struct ledger_word *words;  /* a ring, cleared as `next` advances */
};

enum arrival { ARRIVAL_FIRST_INTACT, ARRIVAL_OTHER, ARRIVAL_IMPOSSIBLE };

/* Starts a new count. The ledger is all zeros, or has been used before. */
void ledger_reset(struct ledger *ledger, uint32_t flow_stride);
void ledger_free(struct ledger *ledger);

enum arrival ledger_enter_any(struct ledger *ledger, uint32_t low_bits, uint64_t sent, bool intact);

/* Frames carry the low 32 bits of their number; `sent`, the count so far, supplies the rest. */
static inline enum arrival ledger_enter(struct ledger *ledger, uint32_t low_bits, uint64_t sent,
                                        bool intact)
{
    uint64_t next = ledger->next;
    if (!intact || low_bits != (uint32_t)next || next % 64 == 0 || sent - next > UINT32_MAX ||
        sent == next)
        return ledger_enter_any(ledger, low_bits, sent, intact);
    struct ledger_word *word = &ledger->words[next % LEDGER_WINDOW / 64];
    word->arrived |= UINT64_C(1) << next % 64;
    word->intact |= UINT64_C(1) << next % 64;
    ledger->next++;
    ledger->received++;
    return ARRIVAL_FIRST_INTACT;
}
