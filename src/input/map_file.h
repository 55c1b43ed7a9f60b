/* A BPF map's entries as text: a key on each line, and perhaps a value. docs/xdp-filters.md has the
 * words that they may be. */
#pragma once

#include "common/channel.h"

enum { MAP_FILE_MB_MAX = 256 }; /* of keys and values together */

struct map_layout {
    size_t key_bytes, value_bytes;
    bool is_trie; /* its keys start with a prefix length */
    bool folds;   /* addresses go into the lab range */
};

/* Appends to `entries`, for each entry, its line as a uint32_t, its key and its value. The caller
 * frees that data. Without a layout it only checks the words. It cuts `text` up, and a failure
 * starts with "line N". */
bool map_file_parse(char *text, const struct map_layout *layout, struct attachment *entries);
