/* The one writer behind the terminal, Markdown and CSV. Whatever it is given stays text there. */
#pragma once

#include <stddef.h>
#include <stdio.h>

enum output_format { OUTPUT_TABLE, OUTPUT_MARKDOWN, OUTPUT_CSV, OUTPUT_JSON };
enum align { ALIGN_LEFT, ALIGN_RIGHT };

struct grid_column {
    char *title;
    enum align align;
    char **texts; /* one for each row; NULL is empty */
};

/* Set `row_count` and zero the rest. */
struct grid {
    size_t row_count;
    size_t column_count;
    struct grid_column *columns;
};
void grid_free(struct grid *grid);

/* Adds a column at the right and returns its number. */
size_t grid_add_column(struct grid *grid, const char *title, enum align align);
/* Copies the text; "" empties the place. */
void grid_set(struct grid *grid, size_t row, size_t column, const char *text);
/* For people, columns with nothing in them are left out. */
void grid_write(const struct grid *grid, enum output_format format, FILE *out);

/* A sentence above or below a grid. On a terminal it is wrapped. */
void write_sentence(enum output_format format, FILE *out, const char *sentence);
/* The same for a terminal of that many columns. */
void write_wrapped(size_t columns, FILE *out, const char *sentence);
/* A line of its own and an empty one, before a grid. */
void write_heading_line(enum output_format format, FILE *out, const char *heading);
