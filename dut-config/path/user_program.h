/* The user's own XDP program and its maps. */
#pragma once

#include <bpf/libbpf.h>

#include "common/serve.h"

/* Loads an object, and gives the program to attach. `name` is the file's, for messages. */
struct bpf_program *user_program_load(const struct attachment *file, const char *name);
void user_program_unload(void);
/* NULL unless one is loaded. */
const struct bpf_object *user_program_object(void);

/* {NAME: {"key_bytes", "value_bytes", "is_trie"}} */
json_t *user_program_maps(void);
/* Fills the map "name" from the attachment, which is laid out as in input/map_file.h. Replies with
 * how many "lines" that had, and how many "entries" they made. */
json_t *op_xdp_map(const struct message *request);
