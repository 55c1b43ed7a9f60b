/* The values of keys as plain numbers, for spreadsheets. */
#pragma once

/* Returns what the number is in: "pps", "bps", "share", "seconds" or "number". NULL if the value is
 * none, such as "max". */
const char *key_number(const char *name, const char *text, double *number);
