#include "privilege.h"

#include <fcntl.h>
#include <grp.h>
#include <pwd.h>
#include <stdlib.h>
#include <unistd.h>

#include "common/fail.h"
#include "host/launcher.h"

static bool become(const struct passwd *user, gid_t group)
{
    if (setresgid(group, group, group) < 0 ||
        setresuid(user->pw_uid, user->pw_uid, user->pw_uid) < 0)
        return fail("cannot give up root: %m");
    setenv("HOME", user->pw_dir, true);
    setenv("USER", user->pw_name, true);
    setenv("LOGNAME", user->pw_name, true);
    return true;
}

/* access() judges by the real ids, so only those are the user's for the while. */
static bool can_enter_folder(const struct passwd *user, gid_t group)
{
    bool can = initgroups(user->pw_name, group) == 0 && setresgid(group, 0, 0) == 0 &&
               setresuid(user->pw_uid, 0, 0) == 0 && access(".", X_OK) == 0;
    return setresuid(0, 0, 0) == 0 && setresgid(0, 0, 0) == 0 && can;
}

bool give_up_root(bool keeps_launcher)
{
    const char *id = getenv("SUDO_UID"), *group_id = getenv("SUDO_GID");
    if (geteuid() != 0 || !id || atol(id) == 0)
        return true;
    const struct passwd *user = getpwuid((uid_t)atol(id));
    if (!user)
        return fail("SUDO_UID=%s names no user; unset it to stay root", id);
    gid_t group = group_id ? (gid_t)atol(group_id) : user->pw_gid;
    return !can_enter_folder(user, group) ||
           ((!keeps_launcher || launcher_start_as_root()) && become(user, group));
}
