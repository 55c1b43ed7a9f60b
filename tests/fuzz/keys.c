/* One KEY=VALUE word on each line. Tables in files are left out: they have targets of their own. */
#include "fuzz.h"

#include <stdlib.h>

#include "common/memory.h"
#include "lab/lab.h"
#include "plan/plan.h"
#include "routes/synthetic.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    AUTO_FREE char *text = format_text("%.*s", (int)size, size ? (const char *)data : "");
    const char *words[16];
    size_t count = 0;
    for (char *rest = text; rest && count < COUNT_OF(words);) {
        const char *word = strsep(&rest, "\n");
        bool names_file = strncmp(word, "routes=", 7) == 0 && !table_is_synthetic(word + 7);
        if (strchr(word, '=') && !names_file)
            words[count++] = word;
    }
    AUTO(plan_free) struct plan plan = {0};
    AUTO(cell_free) struct cell cell = {0};
    if (plan_build(words, count, &plan) && plan_cell(&plan, plan.cell_count - 1, &cell) &&
        cell.lab == &lab_nic)
        lab_nic.check(&cell);
    return 0;
}
