#include "document.h"

#include "results/members.h"
#include "results/summary.h"

char *document_text(const struct campaign *campaign, const char *const *paths, size_t count)
{
    (void)paths, (void)count;
    json_auto_t *cells = json_array();
    for (size_t i = 0; i < campaign->cell_count; i++)
        json_array_append_new(cells, result_summary(&campaign->cells[i]));
    return compact_json(cells);
}
