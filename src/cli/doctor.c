#include "commands.h"

int command_doctor(int argc, const char **argv)
{
    parse_options(argc, argv, (struct poptOption[]){POPT_TABLEEND}, "");
    return EXIT_BAD_USAGE;
}
