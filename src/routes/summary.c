#include "summary.h"

#include <jansson.h>
#include <sys/param.h>

#include "cache.h"
#include "common/memory.h"
#include "common/text.h"
#include "input/note.h"
#include "input/once.h"

enum { BAR_COLUMNS = 40 };

bool table_families(const struct table_request *request, int families[2], size_t *count)
{
    struct table_request one = *request;
    struct table outline;
    bool both = !request->family && !request->subset;
    *count = 0;
    if (!table_is_synthetic(request->name) && !route_file_get(request->name))
        return false;
    for (one.family = 4; both && one.family <= 6; one.family += 2)
        if (table_check(&one, &outline))
            families[(*count)++] = one.family;
    if (*count)
        return true;
    if (!table_check(request, &outline))
        return false;
    families[(*count)++] = outline.family;
    return true;
}

static void count_lengths(const struct table *table, struct family_summary *summary)
{
    summary->count = table->count;
    for (size_t i = 0; i < table->count; i++)
        summary->lengths[table->prefixes[i].length]++;
}

static void count_installed(const struct table *table, bool folded, struct family_summary *summary)
{
    struct space space = space_make(table->family, folded);
    summary->installed = table->count;
    summary->set_aside = table->set_aside;
    if (table->count)
        summary->depth = table_depth(table, &space);
}

static void summarize_whole(const struct table *real, bool folded, struct family_summary *summary)
{
    AUTO(table_free) struct table placed = table_in_space(real, folded);
    count_lengths(real, summary);
    count_installed(&placed, folded, summary);
}

/* For a synthetic table or a subset, whose real prefixes are those of `addresses=real`. */
static bool summarize_loaded(const struct table_request *request, struct summary *summary)
{
    struct table_request unfolded = *request;
    unfolded.folded = false;
    AUTO(table_free) struct table table = {0};
    if (!table_load(&unfolded, &table))
        return false;
    struct family_summary *family = table.family == 4 ? &summary->ipv4 : &summary->ipv6;
    count_lengths(&table, family);
    table_free(&table);
    if (!table_load(request, &table))
        return false;
    count_installed(&table, request->folded, family);
    return true;
}

bool summary_make(const struct table_request *request, struct summary *summary)
{
    *summary =
        (struct summary){.name = request->name, .format = "synthetic", .folded = request->folded};
    if (table_is_synthetic(request->name))
        return summarize_loaded(request, summary);
    const struct route_file *file = route_file_get(request->name);
    if (!file)
        return false;
    summary->format = file->format;
    memcpy(summary->counts, file->counts, sizeof summary->counts);
    if (request->subset)
        return summarize_loaded(request, summary);
    if (request->family != 6)
        summarize_whole(&file->ipv4, request->folded, &summary->ipv4);
    if (request->family != 4)
        summarize_whole(&file->ipv6, request->folded, &summary->ipv6);
    return summary->ipv4.count || summary->ipv6.count ||
           fail("%s has no IPv%d routes", request->name, request->family);
}

static void *make_note(const void *context)
{
    const struct table_request *request = context;
    const struct route_file *file =
        table_is_synthetic(request->name) ? NULL : route_file_get(request->name);
    if (!file)
        return format_text("%s", "");
    const struct table *real = route_file_family(file, request->family);
    AUTO(table_free) struct table used = table_in_space(real, request->folded);
    AUTO_FREE char *note = NULL;
    for (size_t i = ENTRY_MASKED; i < ENTRY_COUNTS; i++)
        note_count(&note, entry_count_names[i].words, file->counts[i]);
    note_count(&note, request->family == 4 ? "IPv6 routes not used" : "IPv4 routes not used",
               file->ipv4.count + file->ipv6.count - real->count);
    note_count(&note, "set aside as martians or inside the lab's links", used.set_aside);
    note_count(&note, "merged by folding", real->count - used.set_aside - used.count);
    return note ? format_text("%s: %s", request->name, note) : format_text("%s", "");
}

const char *table_note(const struct table_request *request)
{
    return once(make_note, request, "note %d %d %s", request->family, request->folded,
                request->name);
}

static void print_lengths(const struct family_summary *family, FILE *out)
{
    size_t most = 1;
    for (size_t length = 0; length < COUNT_OF(family->lengths); length++)
        most = MAX(most, family->lengths[length]);
    for (size_t length = 0; length < COUNT_OF(family->lengths); length++) {
        size_t count = family->lengths[length], columns = (count * BAR_COLUMNS + most / 2) / most;
        if (!count)
            continue;
        fprintf(out, "  /%-3zu %9zu %5.1f%%%s", length, count,
                100.0 * (double)count / (double)family->count, columns ? " " : "");
        for (size_t i = 0; i < columns; i++)
            fputs("█", out);
        fputc('\n', out);
    }
}

static void print_family(const struct family_summary *family, int number, bool folded, FILE *out)
{
    if (!family->count)
        return;
    fprintf(out, "\nIPv%d: %zu prefix%s, %zu %s", number, family->count,
            family->count == 1 ? "" : "es", family->installed, folded ? "once folded" : "usable");
    if (family->set_aside)
        fprintf(out, " (%zu set aside as reserved)", family->set_aside);
    if (family->installed)
        fprintf(out, "; modelled trie depth %.2f, at most %u", family->depth.average,
                family->depth.max);
    fputc('\n', out);
    print_lengths(family, out);
}

void summary_print(const struct summary *summary, FILE *out)
{
    AUTO_FREE char *name = printable(summary->name);
    fprintf(out, "%s: %s\n", name, summary->format);
    for (size_t i = 0; i < ENTRY_COUNTS; i++)
        if (summary->counts[i])
            fprintf(out, "  %s: %zu\n", entry_count_names[i].words, summary->counts[i]);
    print_family(&summary->ipv4, 4, summary->folded, out);
    print_family(&summary->ipv6, 6, summary->folded, out);
}

static json_t *lengths_json(const struct family_summary *family)
{
    json_t *lengths = json_object();
    for (size_t length = 0; length < COUNT_OF(family->lengths); length++) {
        AUTO_FREE char *key = format_text("%zu", length);
        if (family->lengths[length])
            json_object_set_new(lengths, key, json_integer((json_int_t)family->lengths[length]));
    }
    return lengths;
}

static json_t *depth_json(const struct family_summary *family)
{
    if (!family->installed)
        return json_null();
    return json_pack("{sf si}", "average", family->depth.average, "max", (int)family->depth.max);
}

static json_t *by_family(json_t *ipv4, json_t *ipv6)
{
    return json_pack("{so so}", "ipv4", ipv4, "ipv6", ipv6);
}

static json_t *count_json(size_t count)
{
    return json_integer((json_int_t)count);
}

void summary_print_json(const struct summary *summary, FILE *out)
{
    const struct family_summary *ipv4 = &summary->ipv4, *ipv6 = &summary->ipv6;
    json_auto_t *object = by_family(count_json(ipv4->count), count_json(ipv6->count));
    json_object_set_new(object, "format", json_string(summary->format));
    json_object_set_new(object, summary->folded ? "folded" : "usable",
                        by_family(count_json(ipv4->installed), count_json(ipv6->installed)));
    for (size_t i = 0; i < ENTRY_COUNTS; i++)
        json_object_set_new(object, entry_count_names[i].member, count_json(summary->counts[i]));
    json_object_set_new(object, "set_aside", count_json(ipv4->set_aside + ipv6->set_aside));
    json_object_set_new(object, "depth", by_family(depth_json(ipv4), depth_json(ipv6)));
    json_object_set_new(object, "lengths", by_family(lengths_json(ipv4), lengths_json(ipv6)));
    json_dumpf(object, out, JSON_REAL_PRECISION(4));
    fputc('\n', out);
}
