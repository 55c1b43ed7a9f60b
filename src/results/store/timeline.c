#include "timeline.h"

#include <dirent.h>
#include <fcntl.h>
#include <math.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/file.h"
#include "common/memory.h"
#include "common/text.h"
#include "members.h"

#define TIMELINES_FOLDER "timelines"
#define UNFINISHED ".part"

/* It is not synced: that would take the lab's time, and a kill does not need it. */
void timeline_append(struct timeline_file *file, json_t *row)
{
    AUTO_FREE char *line = compact_json(row);
    json_decref(row);
    file->failed = file->failed || dprintf(file->descriptor, "%s\n", line) < 0;
}

bool timeline_open(struct timeline_file *file, const char *folder, json_t *head)
{
    char date[32];
    struct tm parts;
    strftime(date, sizeof date, "%Y%m%dT%H%M%SZ", gmtime_r(&(time_t){time(NULL)}, &parts));
    *file = (struct timeline_file){.descriptor = -1};
    file->name = format_text(TIMELINES_FOLDER "/%s-%jd-%jd.jsonl", date,
                             (intmax_t)json_get_count(head, "cell"),
                             (intmax_t)json_get_count(head, "repeat"));
    file->path = format_text("%s/%s" UNFINISHED, folder, file->name);
    AUTO_FREE char *parent = format_text("%s/" TIMELINES_FOLDER, folder);
    if (!folder_make(parent))
        return false;
    file->descriptor =
        open(file->path, O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC, 0666);
    if (file->descriptor >= 0)
        timeline_append(file, json_incref(head));
    return (file->descriptor >= 0 && !file->failed) || fail("cannot write %s: %m", file->path);
}

void timeline_close(struct timeline_file *file)
{
    if (file->path)
        close_indirect(&file->descriptor);
    free(file->name);
    free(file->path);
}

/* Rates and shares are averaged, and counts added. A latency keeps its worst. */
static void merge_row(json_t *into, json_t *row, size_t merged, bool keeps_worst)
{
    const char *name;
    json_t *value;
    json_object_foreach(row, name, value) {
        json_t *own = json_object_get(into, name);
        double first = json_number_value(own), second = json_number_value(value);
        bool is_mean =
            has_ending(name, "_pps") || has_ending(name, "_ratio") || has_ending(name, "_survival");
        if (!own || json_is_null(own))
            json_object_set(into, name, value);
        else if (json_is_object(own))
            merge_row(own, value, merged, has_ending(name, "_ns"));
        else if (json_is_number(own) && json_is_number(value) && strcmp(name, "t_ms") != 0)
            json_object_set_new(
                into, name,
                is_mean ? json_measured(first + (second - first) / (double)(merged + 1))
                        : json_rounded(keeps_worst ? fmax(first, second) : first + second));
    }
}

/* The head, with the rows as "timeline": several in one where they would be too many. */
static json_t *read_timeline(const char *path)
{
    struct stat status;
    AUTO_FCLOSE FILE *file =
        lstat(path, &status) == 0 && S_ISREG(status.st_mode) ? fopen(path, "re") : NULL;
    AUTO_FREE char *line = NULL;
    size_t capacity = 0, lines = 0;
    while (file && getline(&line, &capacity, file) > 0)
        lines++;
    if (!lines || fseek(file, 0, SEEK_SET) != 0)
        return NULL;
    size_t stride = howmany(lines - 1, TIMELINE_ROWS_MAX);
    json_t *head = NULL, *rows = json_array();
    for (size_t number = 0; number < lines && getline(&line, &capacity, file) > 0; number++) {
        json_auto_t *row = json_loads(line, 0, NULL);
        if (!json_is_object(row)) /* torn */
            break;
        if (!number)
            head = json_incref(row);
        else if ((number - 1) % stride == 0)
            json_array_append(rows, row);
        else
            merge_row(json_array_get(rows, json_array_size(rows) - 1), row, (number - 1) % stride,
                      false);
    }
    json_object_set_new(head, "timeline", rows);
    return head;
}

json_t *timeline_finish(struct timeline_file *file, const char *folder)
{
    AUTO_FREE char *path = format_text("%s/%s", folder, file->name);
    json_auto_t *whole = file->failed || rename(file->path, path) != 0 ? NULL : read_timeline(path);
    if (!whole)
        failure_set("cannot write %s; is the disk full?", file->path);
    return json_incref(json_object_get(whole, "timeline"));
}

static int is_unfinished(const struct dirent *entry)
{
    return has_ending(entry->d_name, ".jsonl" UNFINISHED);
}

void timelines_unfinished(json_t *list, const char *folder, size_t most)
{
    AUTO_FREE char *parent = format_text("%s/" TIMELINES_FOLDER, folder);
    AUTO_FREE struct dirent **entries = NULL;
    int count = scandir(parent, &entries, is_unfinished, alphasort);
    for (int i = 0; i < count; i++) {
        AUTO_FREE char *path = format_text("%s/%s", parent, entries[i]->d_name);
        json_auto_t *timeline = (size_t)(count - i) <= most ? read_timeline(path) : NULL;
        json_object_set_new(timeline, "file", json_text(path));
        if (json_array_size(json_object_get(timeline, "timeline")))
            json_array_append(list, timeline);
        free(entries[i]);
    }
}
