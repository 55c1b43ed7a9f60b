#include "folder.h"

#include <dirent.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <unistd.h>

#include "common/memory.h"
#include "members.h"
#include "parse.h"
#include "resume.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

json_t *header_read(const char *path)
{
    json_error_t error;
    json_auto_t *header = json_load_file(path, 0, &error);
    json_int_t format = json_integer_value(json_object_get(header, "format"));
    if (!header && json_error_code(&error) == json_error_cannot_open_file)
        failure_set("%s", error.text);
    else if (!header)
        failure_set("%s:%d: %s", path, error.line, error.text);
    else if (format < 1)
        failure_set("%s has no \"format\" number, so fwdlab did not write it", path);
    else if (format > RECORDS_FORMAT)
        failure_set("%s has format %lld, and this fwdlab reads up to %d; use a newer fwdlab", path,
                    format, RECORDS_FORMAT);
    else
        return json_incref(header);
    return NULL;
}

static bool holds(const char *folder, const char *name)
{
    AUTO_FREE char *path = format_text("%s/%s", folder, name);
    return access(path, F_OK) == 0;
}

static int is_visible(const struct dirent *entry)
{
    return entry->d_name[0] != '.' && strcmp(entry->d_name, "lost+found") != 0;
}

json_t *folder_subfolders(const char *folder)
{
    json_t *paths = json_array();
    AUTO_FREE struct dirent **entries = NULL;
    int count = scandir(folder, &entries, is_visible, versionsort);
    for (int i = 0; i < count; i++) {
        AUTO_FREE char *path = format_text("%s/%s", folder, entries[i]->d_name);
        if (holds(path, "."))
            json_array_append_new(paths, json_string_nocheck(path));
        free(entries[i]);
    }
    return paths;
}

static bool check_shards(const json_t *paths)
{
    json_auto_t *first = NULL;
    for (size_t i = 0; i < json_array_size(paths); i++) {
        const char *shard = json_string_value(json_array_get(paths, i));
        if (!holds(shard, HEADER_FILE))
            return fail("%s has no " HEADER_FILE, shard);
        AUTO_FREE char *path = format_text("%s/" HEADER_FILE, shard);
        json_auto_t *header = header_read(path);
        if (!header)
            return false;
        first = first ?: json_incref(header);
        if (!same_experiment(first, header))
            return fail_context("%s is unlike %s", shard,
                                json_string_value(json_array_get(paths, 0)));
    }
    return true;
}

json_t *folder_shards(const char *path)
{
    bool is_campaign = holds(path, RECORDS_FILE) || holds(path, HEADER_FILE);
    json_auto_t *paths = is_campaign ? json_array() : folder_subfolders(path);
    if (!check_shards(paths)) {
        failure_prepend("%s is not a campaign, nor the shards of one", path);
        failure_append("; fwdlab trend reads a folder of campaigns");
        return NULL;
    }
    if (!json_array_size(paths))
        json_array_append_new(paths, json_string_nocheck(path));
    return json_incref(paths);
}

static bool is_index(const json_t *value)
{
    double number = json_number_value(value);
    return json_is_number(value) && number >= 0 && number <= INT_MAX && number == floor(number);
}

static bool is_absent(const json_t *value)
{
    return !value || json_is_null(value);
}

bool record_check(const json_t *record)
{
    json_t *params = json_object_get(record, "params");
    if (!json_is_object(params))
        return fail("a record needs an object called \"params\"");
    const char *key;
    json_t *value;
    json_object_foreach(params, key, value)
        if (!json_is_string(value))
            return fail("\"%s\" in \"params\" must be a string", key);
    if (!is_index(json_object_get(record, "repeat")))
        return fail("\"repeat\" must be a whole number");
    const json_t *cell = json_object_get(record, "cell");
    if (!is_absent(cell) && !is_index(cell))
        return fail("\"cell\" must be a whole number");
    if (!member_is(record, "status", "ok") && !member_is(record, "status", "invalid") &&
        !member_is(record, "status", "failed") && !member_is(record, "status", "skipped"))
        return fail("\"status\" must be ok, invalid, failed or skipped");
    if (member_is(record, "status", "ok") && !json_is_object(json_object_get(record, "metrics")))
        return fail("an ok record needs an object called \"metrics\"");
    return true;
}

long record_cell(const json_t *record)
{
    const json_t *cell = json_object_get(record, "cell");
    return is_absent(cell) ? NO_CELL : (long)json_number_value(cell);
}

unsigned record_repeat(const json_t *record)
{
    return (unsigned)json_number_value(json_object_get(record, "repeat"));
}

enum line { LINE_WHOLE, LINE_TORN, LINE_DAMAGED };

/* A torn line is the start of a record with no newline: its writer was cut off, or is still at it.
 * After a power cut, zeros may stand for the rest. */
static enum line read_line(const char *line, size_t length, const struct record_reader *reader)
{
    bool is_last = line[length - 1] != '\n', unfinished;
    if (is_last && !line[length - 1])
        return LINE_TORN;
    size_t start = strncmp(line, BYTE_ORDER_MARK, 3) == 0 ? 3 : 0;
    start += strspn(line + start, " \t\r\n");
    if (start == length)
        return LINE_WHOLE;
    json_auto_t *record = parse_record(line + start, length - start, reader->known, &unfinished);
    if (!record || !record_check(record))
        return is_last && unfinished ? LINE_TORN : LINE_DAMAGED;
    reader->visit(reader->context, record);
    return LINE_WHOLE;
}

bool records_read(const char *path, struct record_reader *reader)
{
    AUTO_FCLOSE FILE *file = fopen(path, "re");
    if (!file)
        return fail("cannot read %s: %m", path);
    AUTO_FREE char *line = NULL;
    size_t capacity = 0;
    ssize_t length;
    reader->intact_bytes = 0;
    for (size_t number = 1; (length = getline(&line, &capacity, file)) > 0; number++) {
        enum line kind = read_line(line, (size_t)length, reader);
        if (kind == LINE_DAMAGED)
            return fail("%s:%zu: %s; mend or delete that line", path, number, failure_message());
        if (kind == LINE_TORN)
            break;
        reader->intact_bytes += length;
    }
    return !ferror(file) || fail("cannot read %s: %m", path);
}
