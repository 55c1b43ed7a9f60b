/* How much memory this machine lets us have. */
#pragma once

/* All of it, or the control group's limit if that is less. */
double ram_bytes(void);
