/* A capture file, read for each family and address space. */
#include "fuzz.h"

#include "common/memory.h"
#include "replay/replay.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    for (int variant = 0; size && variant < 4; variant++) {
        struct replay_request request = {"input", space_make(variant & 1 ? 6 : 4, variant & 2),
                                         9018};
        struct replay replay;
        AUTO(spool_free) struct spool recording = {0};
        replay_read(fmemopen((void *)data, size, "r"), &request, &replay, &recording);
        json_decref(replay.counts);
    }
    return 0;
}
