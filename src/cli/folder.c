#include "folder.h"

#include <errno.h>
#include <sys/stat.h>

#include "campaign/member.h"
#include "common/machine.h"
#include "common/memory.h"

#define RESULTS_FOLDER "results"

/* Making the folder claims its name, so two runs in one second get different ones. */
char *make_new_folder(const char *name)
{
    char date[32];
    struct tm parts;
    strftime(date, sizeof date, "%Y%m%d-%H%M%S", localtime_r(&(time_t){time(NULL)}, &parts));
    AUTO_FREE char *base = format_text(RESULTS_FOLDER "/%s-%s", date, name);
    mkdir(RESULTS_FOLDER, 0777);
    for (int attempt = 1;; attempt++) {
        AUTO_FREE char *folder = format_text(attempt > 1 ? "%s-%d" : "%s", base, attempt);
        if (mkdir(folder, 0777) == 0)
            return format_text("%s", folder);
        if (errno != EEXIST) {
            failure_set("cannot make %s: %m; choose another folder with --out", folder);
            return NULL;
        }
    }
}

json_t *describe_campaign(const char *name, const struct plan *plan, const struct survey *survey,
                          struct operands words)
{
    json_t *command = json_pack("[s, s]", "fwdlab", name);
    for (int i = 0; i < words.count; i++)
        json_array_append_new(command, json_text(words.words[i]));
    const json_t *labels = json_object_get(plan->overrides, "label");
    return json_pack("{s:s, s:O?, s:o, s:o, s:o, s:{s:I, s:O}, s:O, s:o}", "fwdlab", FWDLAB_VERSION,
                     "label", json_array_size(labels) == 1 ? json_array_get(labels, 0) : NULL,
                     "title", plan->title ? json_text(plan->title) : json_null(), "started",
                     timestamp(), "command", command, "plan", "cells", (json_int_t)plan->cell_count,
                     "grids", plan->grids, "inputs", survey->inputs, "tester", machine_describe());
}
