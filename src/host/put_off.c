#include "put_off.h"

#include <stdarg.h>

#include "common/json.h"
#include "progress.h"

static json_t *checks; /* its keys are the texts */

bool put_off(const char *format, ...)
{
    char text[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    checks = checks ?: json_object();
    json_object_set_new_nocheck(checks, text, json_true());
    return true;
}

void put_off_print(void)
{
    const char *text;
    json_t *unused;
    json_object_foreach(checks, text, unused)
        progress_notice("Not checked until the run: %s", text);
}
