#include "checkpoint.h"

#include <dirent.h>
#include <stdlib.h>
#include <unistd.h>

#include "common/file.h"
#include "common/memory.h"
#include "host/scratch.h"
#include "kernel/git.h"
#include "results/store/members.h"

#define STATE_FILE "bisect.json"
enum { STATE_FORMAT = 1 };

static json_t *describe(const struct question *question)
{
    json_t *command = json_array();
    for (const char *const *word = question->recipe.command; word && *word; word++)
        json_array_append_new(command, json_text(*word));
    return json_pack("{s:s, s:s, s:O, s:s?, s:f, s:o, s:o}", "good", question->good, "bad",
                     question->bad, "plan", question->plan, "metric",
                     question->metric ? question->metric->path : NULL, "threshold",
                     question->threshold, "build", command, "kernel",
                     json_text(question->recipe.product));
}

static char *name_folder(const struct question *question, const json_t *asked)
{
    AUTO_FREE char *text = json_dumps(asked, JSON_COMPACT | JSON_SORT_KEYS);
    AUTO_FREE char *digest = git_digest(text);
    return digest
               ? format_text("results/bisect-%.7s-%.7s-%.7s", question->good, question->bad, digest)
               : NULL;
}

static bool save(const struct checkpoint *checkpoint, const json_t *state)
{
    AUTO_FREE char *path = format_text("%s/" STATE_FILE, checkpoint->folder);
    AUTO_FREE char *text = json_dumps(state, JSON_INDENT(1));
    return scratch_replace(path, text);
}

/* But for a first state file that was never finished. */
static bool is_empty(const char *folder)
{
    DIR *listing = opendir(folder);
    if (!listing)
        return false;
    bool empty = true;
    for (const struct dirent *entry; (entry = readdir(listing));)
        empty &= strcmp(entry->d_name, ".") == 0 || strcmp(entry->d_name, "..") == 0 ||
                 strcmp(entry->d_name, STATE_FILE ".new") == 0;
    closedir(listing);
    return empty;
}

static bool begin(struct checkpoint *checkpoint, json_t *asked)
{
    if (!is_empty(checkpoint->folder))
        return fail("%s holds something other than a bisection", checkpoint->folder);
    checkpoint->state =
        json_pack("{s:i, s:O, s:[]}", "format", STATE_FORMAT, "question", asked, "steps");
    return save(checkpoint, checkpoint->state);
}

static bool steps_are_sound(const json_t *steps)
{
    size_t i;
    const json_t *step;
    json_array_foreach(steps, i, step)
        if (!*member_text(step, "commit") ||
            !(member_is(step, "verdict", MARK_GOOD) || member_is(step, "verdict", MARK_BAD) ||
              member_is(step, "verdict", MARK_SKIP)))
            return false;
    return json_is_array(steps);
}

static bool resume(struct checkpoint *checkpoint, const char *path, json_t *asked)
{
    json_error_t error;
    json_t *state = checkpoint->state = json_load_file(path, 0, &error), *value;
    if (!state)
        return fail("%s:%d: %s", path, error.line, error.text);
    if (json_get_count(state, "format") != STATE_FORMAT ||
        !steps_are_sound(json_object_get(state, "steps")))
        return fail("%s is damaged, or from another version of fwdlab", path);
    const char *name;
    json_object_foreach(asked, name, value)
        if (!json_equal(value, json_object_get(json_object_get(state, "question"), name)))
            return fail("%s holds a bisection whose '%s' differs; choose another folder with --out",
                        checkpoint->folder, name);
    if (!json_array_size(json_object_get(state, "steps")))
        return true;
    checkpoint->cell = json_get_count(state, "cell");
    checkpoint->metric = metric_find(member_text(state, "metric"));
    return checkpoint->metric || fail_context("%s", path);
}

bool checkpoint_open(struct checkpoint *checkpoint, const struct question *question,
                     const char *folder)
{
    *checkpoint = (struct checkpoint){.question = question, .lock = -1};
    json_auto_t *asked = describe(question);
    AUTO_FREE char *name = folder ? format_text("%s", folder) : name_folder(question, asked);
    if (!name || !folder_make(name))
        return false;
    checkpoint->folder = realpath(name, NULL);
    if (!checkpoint->folder)
        return fail("cannot use %s: %m", name);
    checkpoint->lock = scratch_lock(checkpoint->folder);
    AUTO_FREE char *path = format_text("%s/" STATE_FILE, checkpoint->folder);
    if (checkpoint->lock < 0 ||
        !(access(path, F_OK) == 0 ? resume(checkpoint, path, asked) : begin(checkpoint, asked)))
        return false;
    checkpoint->steps = json_object_get(checkpoint->state, "steps");
    return true;
}

void checkpoint_close(struct checkpoint *checkpoint)
{
    close_indirect(&checkpoint->lock);
    json_decref(checkpoint->state);
    free(checkpoint->folder);
}

void checkpoint_focus(struct checkpoint *checkpoint, long cell, const struct metric *metric)
{
    checkpoint->cell = cell;
    checkpoint->metric = metric;
    json_object_set_new(checkpoint->state, "cell", json_integer(cell));
    json_object_set_new(checkpoint->state, "metric", json_string(metric->path));
}

bool checkpoint_add(struct checkpoint *checkpoint, json_t *step)
{
    json_array_append_new(checkpoint->steps, step);
    return save(checkpoint, checkpoint->state);
}

const json_t *checkpoint_find(const struct checkpoint *checkpoint, const char *commit)
{
    size_t i;
    const json_t *step;
    json_array_foreach(checkpoint->steps, i, step)
        if (member_is(step, "commit", commit))
            return step;
    return NULL;
}

bool checkpoint_forget_skips(const struct checkpoint *checkpoint)
{
    json_auto_t *state = json_deep_copy(checkpoint->state);
    json_t *steps = json_object_get(state, "steps");
    for (size_t i = json_array_size(steps); i-- > 0;)
        if (member_is(json_array_get(steps, i), "verdict", MARK_SKIP))
            json_array_remove(steps, i);
    return save(checkpoint, state);
}
