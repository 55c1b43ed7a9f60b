#include "fail.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { MESSAGE_BYTES = 4096 };

static _Thread_local char message[MESSAGE_BYTES];
static _Thread_local bool unsupported;

void failure_set(const char *format, ...)
{
    char text[MESSAGE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    memcpy(message, text, strlen(text) + 1);
    unsupported = false;
}

void failure_prepend(const char *format, ...)
{
    char context[MESSAGE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(context, sizeof context, format, arguments);
    va_end(arguments);
    bool was_unsupported = unsupported;
    failure_set("%s: %s", context, message);
    unsupported = was_unsupported;
}

void failure_mark_unsupported(void)
{
    unsupported = true;
}

const char *failure_message(void)
{
    return message;
}

bool failure_is_unsupported(void)
{
    return unsupported;
}
