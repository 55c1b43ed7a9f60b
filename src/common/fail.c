#include "fail.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { MESSAGE_BYTES = 4096 };

static _Thread_local char message[MESSAGE_BYTES];
static _Thread_local enum failure_code code;

void failure_set(const char *format, ...)
{
    char text[MESSAGE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    memcpy(message, text, strlen(text) + 1);
    code = FAILURE_OTHER;
}

void failure_prepend(const char *format, ...)
{
    char context[MESSAGE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(context, sizeof context, format, arguments);
    va_end(arguments);
    enum failure_code kept = code;
    failure_set("%s: %s", context, message);
    code = kept;
}

void failure_append(const char *format, ...)
{
    size_t length = strlen(message);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message + length, sizeof message - length, format, arguments);
    va_end(arguments);
}

void failure_mark(enum failure_code new_code)
{
    code = new_code;
}

const char *failure_message(void)
{
    return message;
}

enum failure_code failure_code(void)
{
    return code;
}
