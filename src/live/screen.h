/* Draws the live view: what is being sent, and the last seconds' figures, the newest on top. */
#pragma once

#include "keyboard.h"
#include "measure/watch.h"

enum { SCREEN_ROWS_KEPT = 128 };

/* Empty when all zeros, but for `folder`. */
struct screen {
    const char *folder;
    struct screen_row {
        struct second second;
        struct phrase change; /* if there is one, it is the row */
    } rows[SCREEN_ROWS_KEPT];
    size_t row_count; /* ever added */
    bool has_flooded;
    char message[512];
    struct keyboard keyboard;
};

void screen_add_second(struct screen *screen, const struct second *second);
/* Marks the start of a cell. */
void screen_add_change(struct screen *screen, const struct cell *cell);
void screen_draw(const struct screen *screen, const struct settings *settings, int64_t left_ns);
