#include "once.h"

#include <pthread.h>
#include <search.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "common/memory.h"

struct result {
    char *key, *failure;
    const void *value;
};

static int compare(const void *left, const void *right)
{
    return strcmp(((const struct result *)left)->key, ((const struct result *)right)->key);
}

const void *once(void *(*make)(const void *context), const void *context, const char *key_format,
                 ...)
{
    static pthread_mutex_t lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
    static void *results;
    struct result *wanted = allocate(1, sizeof *wanted);
    va_list arguments;
    va_start(arguments, key_format);
    if (vasprintf(&wanted->key, key_format, arguments) < 0)
        abort();
    va_end(arguments);
    pthread_mutex_lock(&lock);
    struct result *known = *(struct result **)tsearch(wanted, &results, compare);
    if (known != wanted) {
        free(wanted->key);
        free(wanted);
    } else if (!(known->value = make(context))) {
        known->failure = format_text("%s", failure_message());
    }
    pthread_mutex_unlock(&lock);
    if (!known->value)
        failure_set("%s", known->failure);
    return known->value;
}
