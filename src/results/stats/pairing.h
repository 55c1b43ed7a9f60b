/* Decides which cell is compared with which. */
#pragma once

#include <string.h>

#include "results/store/campaign.h"

struct pair {
    const struct result *before, *after;
};

/* It points into the campaigns, which must outlive it. */
struct pairing {
    struct pair *pairs;
    size_t count, capacity;
    json_t *keys;     /* the set of keys that both cells of a pair agree on */
    json_t *unpaired; /* {"baseline": [params], "candidate": [params]} */
};

/* Each fails if it finds no pair. Call pairing_free() either way. */
bool pair_campaigns(struct pairing *pairing, const struct campaign *before,
                    const struct campaign *after);
/* The cells with the first value of `key` are the baseline for the others. */
bool pair_along(struct pairing *pairing, const struct campaign *campaign, const char *key);
/* Each cell that has a result against its baseline, in the order of the baselines. */
bool pair_with_baselines(struct pairing *pairing, const struct result *cells, size_t count);
void pairing_free(struct pairing *pairing);

/* That a higher load is forwarded at a higher rate is no finding. */
static inline bool key_is_worth_judging(const char *key)
{
    return strcmp(key, "rate") != 0;
}
