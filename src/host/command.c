#include "command.h"

#include <stdarg.h>
#include <stdlib.h>

#include "common/memory.h"

void command_add(struct command *command, const char *format, ...)
{
    char *word;
    va_list arguments;
    va_start(arguments, format);
    if (vasprintf(&word, format, arguments) < 0)
        abort();
    va_end(arguments);
    command->argv = reallocate(command->argv, command->count + 2, sizeof *command->argv);
    command->argv[command->count++] = word;
    command->argv[command->count] = NULL;
}

void command_add_all(struct command *command, const char *const *words)
{
    for (; *words; words++)
        command_add(command, "%s", *words);
}

void command_free(struct command *command)
{
    for (size_t i = 0; i < command->count; i++)
        free((char *)command->argv[i]);
    free(command->argv);
    *command = (struct command){0};
}
