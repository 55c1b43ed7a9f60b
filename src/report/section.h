/* The cells of one measure, the keys that tell them apart, and a comparison along each key. */
#pragma once

#include "results/stats/averages.h"

/* Added to the cells' keys where only their folder tells them apart. */
#define CAMPAIGN_KEY "campaign"

/* What compare --by KEY finds. */
struct contrast {
    const char *key;
    struct pairing pairing;
    struct comparison comparison; /* empty if there is nothing to compare */
};

/* It points into the campaign, which must outlive it. */
struct section {
    const char *measure;
    struct result *cells; /* copies, whose params are only the axes and "measure" */
    size_t count;
    json_t *fixed;     /* the params that don't vary */
    json_t *axes;      /* every key that varies, abbreviated as in labels.h */
    json_t *free_axes; /* less those that follow from another, as the family does from the table */
    struct contrast *contrasts;
    size_t contrast_count;
    struct averages averages;
    bool any_drops;               /* for column_is_shown() */
    const json_t *contradictions; /* of the whole campaign; the caller sets it */
};

/* `measure` must outlive the section too, and some cell must have it. */
void section_make(struct section *section, const struct campaign *campaign, const char *measure);
void section_free(struct section *section);
