/* Everything that the page shows, as JSON. */
#pragma once

#include "results/store/campaign.h"

/* `paths` are those that the campaign was loaded from. The caller frees the text, which is
 * NULL on failure. */
char *document_text(const struct campaign *campaign, const char *const *paths, size_t count);
