#include "json.h"

#include <math.h>
#include <stdarg.h>

#include "memory.h"
#include "text.h"

bool unpack(const json_t *value, const char *format, ...)
{
    json_error_t error;
    va_list arguments;
    va_start(arguments, format);
    int result = json_vunpack_ex((json_t *)value, &error, 0, format, arguments);
    va_end(arguments);
    return result == 0 || fail("malformed message: %s", error.text);
}

json_t *json_measured(double value)
{
    return isfinite(value) ? json_real(value) : json_null();
}

json_t *json_rounded(double value)
{
    return isfinite(value) ? json_integer(llround(value)) : json_null();
}

json_t *json_text(const char *text)
{
    json_t *string = json_string(text);
    if (string)
        return string;
    AUTO_FREE char *escaped = printable(text);
    return json_string(escaped);
}

double json_get_number(const json_t *object, const char *name)
{
    const json_t *member = json_object_get(object, name);
    return json_is_number(member) ? json_number_value(member) : NAN;
}

void json_add_count(json_t *object, const char *name, int64_t count)
{
    json_object_set_new(object, name, json_integer(json_get_count(object, name) + count));
}
