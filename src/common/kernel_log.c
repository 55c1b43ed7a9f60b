#include "kernel_log.h"

#include <string.h>
#include <sys/klog.h>

#include "memory.h"

enum { LOG_READ_ALL = 3, LOG_BYTES = 1 << 20, COMPLAINTS_MAX = 10 };

char *kernel_log_read(void)
{
    char *log = allocate(LOG_BYTES + 1, 1);
    klogctl(LOG_READ_ALL, log, LOG_BYTES);
    return log;
}

/* The log loses its oldest text as it grows, so it starts with some tail of what it was. */
static const char *added_text(const char *earlier, const char *log)
{
    size_t length = strlen(earlier);
    while (strncmp(earlier, log, length) != 0) {
        earlier++;
        length--;
    }
    return log + length;
}

/* A line is "<PRIORITY>[SECONDS] TEXT", where the time may be absent. */
static const char *text_of(const char *line)
{
    if (*line == '<' && strchr(line, '>'))
        line = strchr(line, '>') + 1;
    return *line == '[' && strstr(line, "] ") ? strstr(line, "] ") + strlen("] ") : line;
}

static bool is_complaint(const char *text)
{
    static const char *const words[] = {
        "table full",         "overflow", "Out of memory", "lockup",         "stall",
        "allocation failure", "WARNING",  "BUG",           "chain too long", "caching disabled"};
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (strstr(text, words[i]))
            return true;
    return false;
}

json_t *kernel_log_complaints(const char *earlier, const char *log)
{
    json_auto_t *seen = json_object();
    json_t *complaints = json_array();
    AUTO_FREE char *added = format_text("%s", added_text(earlier, log));
    for (char *rest = added; rest && json_array_size(complaints) < COMPLAINTS_MAX;) {
        const char *text = text_of(strsep(&rest, "\n"));
        if (is_complaint(text) && !json_object_get(seen, text)) {
            json_object_set_new_nocheck(seen, text, json_true());
            json_array_append_new(complaints, json_text(text));
        }
    }
    return complaints;
}
