#include "shipped.h"

#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/file.h"
#include "common/memory.h"

char *shipped_path(const char *name)
{
    AUTO_FREE char *program = realpath("/proc/self/exe", NULL);
    return format_text("%s/%s", dirname(dirname(program)), name);
}

char *ruleset_read(const char *name)
{
    AUTO_FREE char *file = format_text("lua/rules/%s.nft", name);
    AUTO_FREE char *path = shipped_path(file);
    bool is_word = !strpbrk(name, "/.");
    char *text = file_read_source(is_word && access(path, F_OK) == 0 ? path : name);
    if (!text && is_word)
        failure_set("%s; 'fwdlab list' names the shipped rulesets", failure_message());
    return text;
}
