/* Takes the terminal over with ncurses, and gives it back however the program ends. */
#pragma once

#include <stdbool.h>

/* Fails, with no message, unless standard input and output are a terminal that can be drawn on. */
bool terminal_open(void);
void terminal_close(void);
