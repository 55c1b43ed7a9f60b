#include "flame.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/file.h"
#include "common/json.h"
#include "common/memory.h"
#include "common/text.h"

#define NARROWEST_SHARE 0.001
#define STACK_SAMPLES_MAX (UINT64_C(1) << 36) /* so that no file's total overflows */
enum { DEPTH_MAX = 128, FRAMES_MAX = 10000, NAME_BYTES_MAX = 200 };

struct stack {
    char *frame; /* at the depth being laid out; NULL if the stack ends before it */
    char *rest;
    int64_t samples;
};

struct layout {
    json_t *frames;
    double fewest_samples;
};

static int by_frame(const void *left, const void *right)
{
    const char *a = ((const struct stack *)left)->frame, *b = ((const struct stack *)right)->frame;
    return a && b ? strcmp(a, b) : !a - !b;
}

static void add_frame(struct layout *layout, const char *name, int depth, int64_t start,
                      int64_t samples)
{
    AUTO_FREE char *cut = format_text("%.*s", NAME_BYTES_MAX, name);
    json_array_append_new(layout->frames, json_pack("[oiII]", json_text(cut), depth,
                                                    (json_int_t)start, (json_int_t)samples));
}

/* Lays out the next frame of stacks that agree so far. */
static void lay_out(struct layout *layout, struct stack *stacks, size_t count, int depth,
                    int64_t start)
{
    for (size_t i = 0; i < count; i++)
        stacks[i].frame = strsep(&stacks[i].rest, ";");
    qsort(stacks, count, sizeof *stacks, by_frame);
    for (size_t first = 0, end = 0; first < count && stacks[first].frame; first = end) {
        int64_t samples = 0;
        for (; end < count && by_frame(&stacks[first], &stacks[end]) == 0; end++)
            samples += stacks[end].samples;
        if ((double)samples >= layout->fewest_samples && depth < DEPTH_MAX &&
            json_array_size(layout->frames) < FRAMES_MAX) {
            add_frame(layout, stacks[first].frame, depth, start, samples);
            lay_out(layout, stacks + first, end - first, depth + 1, start);
        }
        start += samples;
    }
}

static bool parse_stack(char *line, struct stack *stack)
{
    char *gap = strrchr(line, ' ');
    uint64_t samples;
    if (!gap || !parse_count(gap + 1, 0, STACK_SAMPLES_MAX, &samples))
        return fail("it does not end with a number of samples");
    *gap = '\0';
    *stack = (struct stack){.rest = line, .samples = (int64_t)samples};
    return true;
}

json_t *flame_layout(char *text)
{
    size_t lines = 1, count = 0, number = 0;
    for (const char *at = text; (at = strchr(at, '\n')); at++)
        lines++;
    AUTO_FREE struct stack *stacks = allocate(lines, sizeof *stacks);
    int64_t total = 0;
    for (char *line; (line = strsep(&text, "\n"));) {
        number++;
        line[strcspn(line, "\r")] = '\0';
        if (!*line)
            continue;
        if (!parse_stack(line, &stacks[count])) {
            failure_prepend("line %zu", number);
            return NULL;
        }
        total += stacks[count++].samples;
    }
    if (!total) {
        failure_set("it holds no samples");
        return NULL;
    }
    struct layout layout = {json_array(), NARROWEST_SHARE * (double)total};
    lay_out(&layout, stacks, count, 0, 0);
    return json_pack("{sI so}", "samples", (json_int_t)total, "frames", layout.frames);
}

/* Goes a step at a time, since O_NOFOLLOW guards only a path's last part. */
static bool open_inside(const char *folder, const char *path, int *file)
{
    AUTO_FREE char *steps = format_text("%s", path);
    *file = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    for (char *rest = steps, *step; *file >= 0 && (step = strsep(&rest, "/"));) {
        if (*path == '/' || strcmp(step, "..") == 0)
            return fail("it is outside the campaign's folder");
        struct stat status;
        if (fstatat(*file, step, &status, AT_SYMLINK_NOFOLLOW) != 0)
            return fail("%m");
        if (!(rest ? S_ISDIR(status.st_mode) : S_ISREG(status.st_mode)))
            return fail("'%s' is not a plain %s", step, rest ? "folder" : "file");
        AUTO_CLOSE int parent = *file;
        *file = openat(parent, step, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    }
    return *file >= 0 || fail("%m");
}

json_t *flame_read(const char *folder, const char *path)
{
    AUTO_CLOSE int file = -1;
    AUTO_FREE char *text = open_inside(folder, path, &file) ? descriptor_read_text(file) : NULL;
    json_t *flame = text ? flame_layout(text) : NULL;
    if (!flame)
        failure_prepend("cannot draw %s", path);
    return flame;
}
