/* The entries of a BPF map. The first three bytes choose its layout. */
#include "fuzz.h"

#include <stdlib.h>

#include "common/memory.h"
#include "input/map_file.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size < 3)
        return 0;
    struct map_layout layout = {data[0] % 32, data[1] % 32, data[2] & 1, data[2] & 2};
    AUTO_FREE char *text = format_text("%.*s", (int)size - 3, data + 3);
    AUTO_FREE char *copy = format_text("%s", text);
    AUTO(message_free) struct message entries = {0};
    if (map_file_parse(text, &layout, &entries.attachment) &&
        (entries.attachment.bytes % (sizeof(uint32_t) + layout.key_bytes + layout.value_bytes) ||
         !map_file_parse(copy, NULL, &(struct attachment){0})))
        abort();
    return 0;
}
