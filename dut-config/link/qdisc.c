#include "qdisc.h"

#include <string.h>

#include "common/clock.h"
#include "common/memory.h"
#include "common/process.h"

#define TC_TIMEOUT_NS (30 * SECOND_NS)
enum { WORDS_MAX = 64, FIXED_WORDS = 6 };

/* tc has one exit status for every error, and follows some with its usage. */
static json_t *restate_error(void)
{
    const char *message = failure_message();
    bool is_absent = failure_is_unsupported() || strstr(message, "qdisc kind is unknown");
    return result_of(fail_as(is_absent ? FAILURE_UNSUPPORTED : FAILURE_OTHER, "%.*s",
                             (int)strcspn(message, "\n"), message));
}

json_t *op_qdisc(const struct message *request)
{
    const char *name, *text;
    if (!unpack(request->body, "{s:s, s:s}", "name", &name, "qdisc", &text))
        return NULL;
    const char *argv[FIXED_WORDS + WORDS_MAX + 1] = {"tc", "qdisc", "replace", "dev", name, "root"};
    AUTO_FREE char *words = format_text("%s", text);
    char *rest = words;
    for (size_t count = 0; (argv[FIXED_WORDS + count] = strtok_r(rest, " \t", &rest));)
        if (++count > WORDS_MAX)
            return result_of(fail("a qdisc has up to %d words", WORDS_MAX));
    AUTO_FREE char *printed = process_run(argv, (struct attachment){0}, TC_TIMEOUT_NS);
    if (!printed)
        return restate_error();
    AUTO_FREE char *shown =
        process_run((const char *[]){"tc", "qdisc", "show", "dev", name, "root", NULL},
                    (struct attachment){0}, TC_TIMEOUT_NS);
    AUTO_FREE char *start = format_text("qdisc %s ", argv[FIXED_WORDS] ?: "");
    if (shown && strncmp(shown, start, strlen(start)) != 0)
        return result_of(fail("it must start with the kind of qdisc; %s now has: %s", name, shown));
    return shown ? json_text(shown + strlen("qdisc ")) : NULL;
}
