/* The page is a fixed part, made at build time, and then the data as JSON. */
#include "report.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/memory.h"
#include "document.h"
#include "past.h"
#include "results/store/members.h"

#define DOCTYPE "<!doctype html"

extern const unsigned char report_page[];
extern const size_t report_page_bytes;

static bool is_empty_or_html(int file)
{
    char start[sizeof DOCTYPE - 1];
    ssize_t length = pread(file, start, sizeof start, 0);
    return length >= 0 && strncasecmp(start, DOCTYPE, (size_t)length) == 0;
}

static bool empty_page(int file, const char *path)
{
    struct stat status;
    if (fstat(file, &status) == 0 && (!S_ISREG(status.st_mode) || !is_empty_or_html(file)))
        return fail("%s is there already, and is not a report; choose another --out", path);
    return ftruncate(file, 0) == 0 || fail("cannot write %s: %m", path);
}

/* A campaign may come from anyone, so a link in the report's place is not followed. */
static FILE *open_page(const char *path)
{
    int file = open(path, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0666);
    FILE *out = file < 0 ? NULL : fdopen(file, "w");
    if (out && empty_page(file, path))
        return out;
    if (out)
        fclose(out);
    else if (errno == ELOOP)
        failure_set("%s is a symbolic link; choose another file with --out", path);
    else
        failure_set("cannot write %s: %m; choose another file with --out", path);
    return NULL;
}

/* Without "<", nothing in the data can end the element that holds it. */
static void write_escaped(const char *json, FILE *out)
{
    for (const char *end; *json; json = end + (*end != '\0')) {
        end = strchrnul(json, '<');
        fwrite(json, 1, (size_t)(end - json), out);
        fputs(*end ? "\\u003c" : "", out);
    }
}

static void write_data(const char *name, const char *json, FILE *out)
{
    fprintf(out, "<script id=\"%s\" type=\"application/json\">", name);
    write_escaped(json, out);
    fputs("</script>\n", out);
}

static bool write_page(const char *json, const json_t *past, const char *path)
{
    FILE *out = open_page(path);
    if (!out)
        return false;
    fwrite(report_page, 1, report_page_bytes, out);
    AUTO_FREE char *past_json = compact_json(past);
    write_data("past", past_json, out);
    write_data("data", json, out);
    bool written = !ferror(out);
    if (fclose(out) == 0 && written)
        return true;
    failure_set("cannot write %s: %m", path);
    unlink(path);
    return false;
}

bool report_write(const char *const *folders, size_t count, const char *path)
{
    json_auto_t *past = json_object();
    AUTO(campaign_free) struct campaign campaign;
    if (!past_load(past, &campaign, folders, count))
        return false;
    AUTO_FREE char *json = document_text(&campaign, folders, count);
    AUTO_FREE char *beside = format_text("%s/" REPORT_FILE, folders[0]);
    return json && write_page(json, past, path ?: beside);
}
