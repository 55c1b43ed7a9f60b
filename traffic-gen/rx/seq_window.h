/* Accounts for every frame of a stream by its number: received, corrupted, duplicated, reordered.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A frame that this many later ones have overtaken is too late to count. Senders that share a
 * stream share this too. */
#define SEQ_WINDOW_FRAMES (UINT64_C(1) << 26)

struct seq_window_word {
    uint64_t arrived, intact; /* a bit for each of 64 frames */
};

struct seq_window {
    uint64_t next; /* one past the highest number that has arrived */
    uint64_t received, corrupted, duplicated, reordered;
    uint64_t reordered_in_flow;    /* of those: overtaken by a frame of their own flow */
    uint32_t flow_stride;          /* frames this far apart are of one flow; 0 if none are */
    struct seq_window_word *words; /* a ring, cleared as `next` advances */
    uint32_t mask, touched;        /* its size less one, and how much of it has its pages */
};

enum arrival { ARRIVAL_FIRST_INTACT, ARRIVAL_OTHER, ARRIVAL_IMPOSSIBLE };

/* Starts a new count. The window is all zeros, or has been used before. */
void seq_window_reset(struct seq_window *window, uint32_t flow_stride);
/* After that: sizes it for one of a stream's `senders`, and takes the page faults for its first
 * `frames` now, since a receive ring overflows in little more time than one can take. */
void seq_window_reserve(struct seq_window *window, unsigned senders, uint64_t frames);
void seq_window_free(struct seq_window *window);

enum arrival seq_window_add_any(struct seq_window *window, uint32_t low_bits, uint64_t sent,
                                bool intact);

/* Enters intact frames that each overtake all before them, with or without gaps, as RSS leaves
 * them. For any others it enters nothing, and returns false. */
bool seq_window_add_rising(struct seq_window *window, const uint32_t *low_bits, size_t count,
                           uint64_t sent);

/* Frames carry the low 32 bits of their number; `sent`, the count so far, supplies the rest. */
static inline enum arrival seq_window_add(struct seq_window *window, uint32_t low_bits,
                                          uint64_t sent, bool intact)
{
    uint64_t next = window->next;
    if (!intact || low_bits != (uint32_t)next || next % 64 == 0 || sent - next > UINT32_MAX ||
        sent == next)
        return seq_window_add_any(window, low_bits, sent, intact);
    struct seq_window_word *word = &window->words[next / 64 & window->mask];
    word->arrived |= UINT64_C(1) << next % 64;
    word->intact |= UINT64_C(1) << next % 64;
    window->next++;
    window->received++;
    return ARRIVAL_FIRST_INTACT;
}
