#include "privilege.h"

#include <fcntl.h>
#include <grp.h>
#include <stdlib.h>
#include <string.h>
#include <sys/fsuid.h>
#include <unistd.h>

#include "common/memory.h"

void use_callers_files(void)
{
    const char *name = getenv("SUDO_USER"), *user = getenv("SUDO_UID"), *group = getenv("SUDO_GID");
    if (geteuid() != 0 || !name || !user || !group)
        return;
    initgroups(name, (gid_t)atol(group));
    setfsgid((gid_t)atol(group));
    setfsuid((uid_t)atol(user));
    if (faccessat(AT_FDCWD, ".", X_OK, AT_EACCESS) < 0) { /* as in root's home after sudo -i */
        setfsuid(0);
        setfsgid(0);
    }
}

bool become_root(int argc, const char **argv)
{
    const char *sudo = getenv("FWDLAB_SUDO");
    if (geteuid() == 0)
        return true;
    if (!sudo || !*sudo)
        return fail("this lab makes network namespaces, which takes root; run it with sudo");
    AUTO_FREE char *program = realpath("/proc/self/exe", NULL);
    const char *ssh_agent = getenv("SSH_AUTH_SOCK"); /* sudo would drop it */
    AUTO_FREE char *setting = format_text("SSH_AUTH_SOCK=%s", ssh_agent ? ssh_agent : "");
    AUTO_FREE const char **words = allocate((size_t)argc + 5, sizeof *words);
    const char **next = words;
    *next++ = sudo;
    if (ssh_agent) {
        *next++ = "env";
        *next++ = setting;
    }
    *next++ = program;
    *next++ = strchr(argv[0], ' ') + 1;
    memcpy(next, argv + 1, ((size_t)argc - 1) * sizeof *words);
    execvp(sudo, (char *const *)words);
    return fail("this lab takes root, and %s did not start: %m", sudo);
}
