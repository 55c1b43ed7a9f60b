#include "show.h"

#include "common/memory.h"
#include "export.h"
#include "overview.h"
#include "results/store/campaign.h"

bool show_folders(const char *const *folders, size_t count, enum output_format format, FILE *out)
{
    AUTO(campaign_free) struct campaign campaign;
    if (!campaign_load(&campaign, folders, count))
        return false;
    if (format == OUTPUT_JSON)
        export_json(&campaign, out);
    else
        overview_write(&campaign, format, out);
    return true;
}
