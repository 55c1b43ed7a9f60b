/* Root for the labs that need it, with files that still belong to the user. */
#pragma once

#include <stdbool.h>

/* Under sudo, reads and makes files as the user who called it. Agents still start as root. */
void use_callers_files(void);

/* True for root. Otherwise it runs the same command again through the program that FWDLAB_SUDO
 * names, and so returns only to fail. argv[0] is "fwdlab COMMAND". */
bool become_root(int argc, const char **argv);
