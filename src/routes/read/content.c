/* Chooses a reader by what a file holds, never by its name. */
#include "common/fail.h"
#include "readers.h"

enum { SNIFF_BYTES = 4096, DAMAGE_SEARCH_BYTES = 1 << 28 };

static bool starts_with(const struct input *input, const char *mark)
{
    return strncmp(input->next, mark, strlen(mark)) == 0;
}

static bool choose_and_read(struct input *input, struct route_file *file)
{
    if (!input_peek(input, SNIFF_BYTES))
        return false;
    if (starts_with(input, "\xff\xfe") || starts_with(input, "\xfe\xff"))
        return fail("it is UTF-16 text; save it as UTF-8, or convert it with 'iconv -f UTF-16'");
    if (mrt_recognize(input))
        return mrt_read(input, file);
    if (starts_with(input, "\xef\xbb\xbf"))
        input_consume(input, 3);
    return ip_json_recognize(input) ? ip_json_read(input, file) : lines_read(input, file);
}

/* Damaged data unpacks as nonsense well before its checksum comes. Reading on lets the real cause
 * replace the complaint about the nonsense. */
static void look_for_damage(struct input *input)
{
    uint64_t limit = input->offset + DAMAGE_SEARCH_BYTES;
    while (!input->ended && input->offset < limit) {
        input_consume(input, input->size);
        if (!input_peek(input, 1))
            return;
    }
}

bool content_read(struct input *input, struct route_file *file)
{
    if (choose_and_read(input, file))
        return true;
    if (input->source->compressed && !input->failed)
        look_for_damage(input);
    return false;
}
