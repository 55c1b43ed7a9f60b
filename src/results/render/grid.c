#include "grid.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <wchar.h>

#include "common/memory.h"
#include "common/text.h"

enum { SENTENCE_COLUMNS = 100, MARKDOWN_RULE_COLUMNS = 3 };

void grid_free(struct grid *grid)
{
    for (size_t i = 0; i < grid->column_count; i++) {
        for (size_t row = 0; row < grid->row_count; row++)
            free(grid->columns[i].texts[row]);
        free(grid->columns[i].texts);
        free(grid->columns[i].title);
    }
    free(grid->columns);
}

size_t grid_add_column(struct grid *grid, const char *title, enum align align)
{
    grid->columns = reallocate(grid->columns, grid->column_count + 1, sizeof *grid->columns);
    grid->columns[grid->column_count] =
        (struct grid_column){strdup(title), align, allocate(grid->row_count, sizeof(char *))};
    return grid->column_count++;
}

void grid_set(struct grid *grid, size_t row, size_t column, const char *text)
{
    free(grid->columns[column].texts[row]);
    grid->columns[column].texts[row] = *text ? strdup(text) : NULL;
}

static bool is_plain_ascii(const char *text)
{
    while (*text >= ' ' && *text <= '~')
        text++;
    return !*text;
}

static size_t display_width(const char *text)
{
    if (is_plain_ascii(text))
        return strlen(text);
    AUTO_FREE wchar_t *wide = allocate(strlen(text) + 1, sizeof *wide);
    size_t count = mbstowcs(wide, text, strlen(text));
    int width = count == (size_t)-1 ? -1 : wcswidth(wide, count);
    return width < 0 ? strlen(text) : (size_t)width;
}

/* An underscore inside a word means nothing to Markdown, and our names are full of them. */
static bool is_markup(const char *text, const char *at)
{
    if (*at == '_')
        return at == text || !strchr("abcdefghijklmnopqrstuvwxyz0123456789", at[-1]) || !at[1] ||
               !strchr("abcdefghijklmnopqrstuvwxyz0123456789", at[1]);
    return strchr("\\`*[]<>|&~#$", *at);
}

static char *escape_markdown(const char *text)
{
    char *copy = allocate(2 * strlen(text) + 1, 1), *out = copy;
    for (const char *at = text; *at; at++) {
        if (is_markup(text, at))
            *out++ = '\\';
        *out++ = *at;
    }
    return copy;
}

static char *escape(const char *text, enum output_format format)
{
    AUTO_FREE char *safe = is_plain_ascii(text) ? NULL : printable(text);
    text = safe ? safe : text;
    return format == OUTPUT_MARKDOWN ? escape_markdown(text) : format_text("%s", text);
}

/* Line 0 holds the titles. */
static const char *text_at(const struct grid_column *column, size_t line)
{
    const char *text = line ? column->texts[line - 1] : column->title;
    return text ? text : "";
}

/* A spreadsheet would run such a field, unless it is only a number. */
static bool is_formula(const char *text)
{
    if (!*text || !strchr("=+-@", text[strspn(text, " ")] ?: ' '))
        return false;
    char *end;
    strtod(text, &end);
    return *end || text[strspn(text, "+-.e0123456789")];
}

static void write_csv_field(const char *text, FILE *out)
{
    AUTO_FREE char *safe = is_plain_ascii(text) ? NULL : printable(text);
    text = safe ? safe : text;
    const char *quote = strpbrk(text, ",\";") ? "\"" : "";
    fputs_unlocked(quote, out);
    if (is_formula(text))
        putc_unlocked('\'', out);
    for (; *text; text++) {
        if (*text == '"')
            putc_unlocked('"', out);
        putc_unlocked(*text, out);
    }
    fputs_unlocked(quote, out);
}

static void write_csv(const struct grid *grid, FILE *out)
{
    for (size_t line = 0; line <= grid->row_count; line++) {
        for (size_t i = 0; i < grid->column_count; i++) {
            write_csv_field(text_at(&grid->columns[i], line), out);
            putc_unlocked(i + 1 < grid->column_count ? ',' : '\n', out);
        }
    }
}

/* 0 for a column with nothing in it. */
static size_t column_width(const struct grid *grid, size_t column, enum output_format format)
{
    size_t width = 0;
    for (size_t line = grid->row_count + 1; line-- > 0 && (line || width);) {
        AUTO_FREE char *text = escape(text_at(&grid->columns[column], line), format);
        size_t own = display_width(text);
        width = MAX(width, own);
    }
    return width && format == OUTPUT_MARKDOWN ? MAX(width, MARKDOWN_RULE_COLUMNS) : width;
}

static void write_line(const struct grid *grid, size_t line, const size_t *widths,
                       enum output_format format, FILE *out)
{
    size_t owed = 0; /* spaces wait for the next text, so that none ends a line */
    for (size_t i = 0; i < grid->column_count; i++) {
        if (!widths[i])
            continue;
        AUTO_FREE char *text = escape(text_at(&grid->columns[i], line), format);
        size_t padding = widths[i] - display_width(text);
        size_t before = grid->columns[i].align == ALIGN_RIGHT ? padding : 0;
        if (format == OUTPUT_MARKDOWN) {
            fprintf(out, "| %*s%s%*s ", (int)before, "", text, (int)(padding - before), "");
        } else if (*text) {
            fprintf(out, "%*s%s", (int)(owed + before), "", text);
            owed = padding - before + 2;
        } else {
            owed += widths[i] + 2;
        }
    }
    fputs(format == OUTPUT_MARKDOWN ? "|\n" : "\n", out);
}

static void write_markdown_rule(const struct grid *grid, const size_t *widths, FILE *out)
{
    for (size_t i = 0; i < grid->column_count; i++) {
        if (!widths[i])
            continue;
        fputs("| ", out);
        for (size_t dash = 1; dash < widths[i]; dash++)
            putc('-', out);
        fputs(grid->columns[i].align == ALIGN_RIGHT ? ": " : "- ", out);
    }
    fputs("|\n", out);
}

void grid_write(const struct grid *grid, enum output_format format, FILE *out)
{
    if (format == OUTPUT_CSV) {
        write_csv(grid, out);
        return;
    }
    AUTO_FREE size_t *widths = allocate(grid->column_count, sizeof *widths);
    for (size_t i = 0; i < grid->column_count; i++)
        widths[i] = column_width(grid, i, format);
    for (size_t line = 0; line <= grid->row_count; line++) {
        write_line(grid, line, widths, format, out);
        if (line == 0 && format == OUTPUT_MARKDOWN)
            write_markdown_rule(grid, widths, out);
    }
}

void write_wrapped(size_t columns, FILE *out, const char *sentence)
{
    AUTO_FREE char *text = escape(sentence, OUTPUT_TABLE);
    size_t used = 0;
    for (char *rest = text, *word; (word = strsep(&rest, " "));) {
        size_t width = display_width(word);
        if (used && used + 1 + width > columns) {
            fputs("\n ", out);
            used = 1;
        }
        fprintf(out, "%s%s", used ? " " : "", word);
        used += width + (used > 0);
    }
    putc('\n', out);
}

void write_sentence(enum output_format format, FILE *out, const char *sentence)
{
    if (format == OUTPUT_MARKDOWN) {
        AUTO_FREE char *text = escape(sentence, format);
        fprintf(out, "- %s\n", text);
    } else {
        write_wrapped(SENTENCE_COLUMNS, out, sentence);
    }
}

void write_heading_line(enum output_format format, FILE *out, const char *heading)
{
    AUTO_FREE char *text = escape(heading, format);
    fprintf(out, "%s%s\n\n", format == OUTPUT_MARKDOWN ? "### " : "", text);
}
