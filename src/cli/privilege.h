/* Under sudo, fwdlab becomes the user who called it. */
#pragma once

#include <stdbool.h>

/* For good, and before any input is read. `keeps_launcher` leaves a launcher behind as root. Where
 * that user cannot enter the current folder, as in root's home after sudo -i, we stay root. */
bool give_up_root(bool keeps_launcher);
