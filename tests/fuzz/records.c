/* A file of records, read and then shown in each format. */
#include "fuzz.h"

#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

#include "common/memory.h"
#include "measure/measure.h"
#include "results/render/show.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const enum output_format formats[] = {OUTPUT_TABLE, OUTPUT_JSON, OUTPUT_CSV};
    static pthread_once_t declared = PTHREAD_ONCE_INIT;
    pthread_once(&declared, measures_declare);
    AUTO_CLOSE int file = memfd_create("records", MFD_CLOEXEC);
    AUTO_FREE char *path = format_text("/proc/self/fd/%d", file);
    AUTO_FCLOSE FILE *out = fopen("/dev/null", "we");
    bool readable = write(file, data, size) == (ssize_t)size;
    for (size_t i = 0; readable && i < COUNT_OF(formats); i++)
        readable = show_folders((const char *[]){path}, 1, formats[i], out);
    return 0;
}
