#include "junit.h"

#include <sys/stat.h>

#include "common/memory.h"
#include "common/text.h"
#include "results/store/members.h"

void junit_add(json_t *cases, const char *group, const char *name, enum junit_outcome outcome,
               const char *message)
{
    json_array_append_new(cases, json_pack("{so so si so}", "group", json_text(group), "name",
                                           json_text(name), "outcome", outcome, "message",
                                           json_text(message)));
}

/* XML has no way to write most control characters, nor U+FFFE and U+FFFF. */
static void write_text(const char *text, FILE *out)
{
    AUTO_FREE char *safe = printable(text);
    for (const char *at = safe; *at; at++)
        if (strncmp(at, "\xef\xbf\xbe", 3) == 0 || strncmp(at, "\xef\xbf\xbf", 3) == 0)
            fputs("\xef\xbf\xbd", out), at += 2;
        else
            fprintf(out, strchr("<>&\"", *at) ? "&#%d;" : "%c", *at);
}

static void write_attribute(const char *name, const char *value, FILE *out)
{
    fprintf(out, " %s=\"", name);
    write_text(value, out);
    putc('"', out);
}

static void write_case(const json_t *test, FILE *out)
{
    static const char *const elements[JUNIT_OUTCOMES] = {"system-out", "failure", "error",
                                                         "skipped"};
    int64_t outcome = json_get_count(test, "outcome");
    fputs("    <testcase", out);
    write_attribute("classname", member_text(test, "group"), out);
    write_attribute("name", member_text(test, "name"), out);
    fprintf(out, ">\n      <%s", elements[outcome]);
    if (outcome != JUNIT_PASSED)
        write_attribute("message", member_text(test, "message"), out);
    putc('>', out);
    write_text(member_text(test, "message"), out);
    fprintf(out, "</%s>\n    </testcase>\n", elements[outcome]);
}

static bool may_replace(const char *path)
{
    struct stat status;
    AUTO_FCLOSE FILE *old =
        stat(path, &status) == 0 && S_ISREG(status.st_mode) ? fopen(path, "re") : NULL;
    int first = old ? getc(old) : EOF;
    return first == EOF || first == '<' ||
           fail("%s is there already, and is not XML; choose another file for --junit", path);
}

bool junit_write(const json_t *cases, const char *suite, const char *path)
{
    if (!may_replace(path))
        return false;
    AUTO_FCLOSE FILE *out = fopen(path, "we");
    if (!out)
        return fail("cannot write %s: %m", path);
    size_t counts[JUNIT_OUTCOMES] = {0};
    for (size_t i = 0; i < json_array_size(cases); i++)
        counts[json_get_count(json_array_get(cases, i), "outcome")]++;
    fputs("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n  <testsuite", out);
    write_attribute("name", suite, out);
    fprintf(out, " tests=\"%zu\" failures=\"%zu\" errors=\"%zu\" skipped=\"%zu\">\n",
            json_array_size(cases), counts[JUNIT_FAILURE], counts[JUNIT_ERROR],
            counts[JUNIT_SKIPPED]);
    for (size_t i = 0; i < json_array_size(cases); i++)
        write_case(json_array_get(cases, i), out);
    fputs("  </testsuite>\n</testsuites>\n", out);
    return (fflush(out) == 0 && !ferror(out)) || fail("cannot write %s: %m", path);
}
