/* Puts a comparison along one key into words that claim no more than its verdicts do. */
#pragma once

#include "section.h"

struct effect {
    char *sentence; /* the claim, and on a second line its support; the caller frees it */
    double weight;  /* greater for what the reader should hear first */
};

/* The sentence is NULL if nothing was compared. */
struct effect contrast_effect(const struct section *section, const struct contrast *contrast);
