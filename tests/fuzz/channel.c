/* Whatever an agent might send. */
#include "fuzz.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "common/channel.h"
#include "common/memory.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    AUTO_CLOSE int input = memfd_create("input", 0);
    if (pwrite(input, data, size, 0) < 0)
        abort();
    struct channel channel;
    channel_init(&channel, input, input);
    for (struct message message; channel_receive(&channel, &message, SECOND_NS);)
        message_free(&message);
    return 0;
}
