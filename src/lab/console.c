#include "console.h"

#include <string.h>

#include "common/memory.h"

#define SEPARATOR " | "
enum { SUMMARY_LINES = 3, LINE_BYTES_MAX = 200 };

static const char *line_start(const char *text, const char *inside)
{
    while (inside > text && inside[-1] != '\n')
        inside--;
    return inside;
}

static int shown_length(const char *line)
{
    size_t length = strcspn(line, "\r\n");
    return length < LINE_BYTES_MAX ? (int)length : LINE_BYTES_MAX;
}

char *console_tail(const char *text, unsigned count, const char *separator)
{
    char *tail = format_text("%s", "");
    for (const char *line = text + strlen(text); count && line > text;) {
        line = line_start(text, line - 1);
        if (!shown_length(line))
            continue;
        AUTO_FREE char *later = tail;
        tail = format_text("%.*s%s%s", shown_length(line), line, *later ? separator : "", later);
        count--;
    }
    return tail;
}

char *console_summary(const char *text)
{
    static const char *const signs[] = {"fwdlab-dut: ", "BUG: ", "Out of memory",
                                        "Oops: ", "Kernel panic"};
    if (!*text)
        return format_text("its console is empty");
    AUTO_FREE char *tail = console_tail(text, SUMMARY_LINES, SEPARATOR);
    for (size_t i = 0; i < COUNT_OF(signs); i++) {
        const char *sign = strstr(text, signs[i]);
        if (sign)
            return format_text("%.*s; its console ends: %s", shown_length(sign), sign, tail);
    }
    return format_text("its console ends: %s", tail);
}
