/* git, on repositories of our own with the user's as an alternate, so never writing to theirs. */
#pragma once

#include <stdbool.h>

#define SHORT_ID "%.12s" /* formats a commit's id for people */

/* What `git ARGUMENTS` printed in `folder`, which the caller frees. */
#define git_read(folder, ...) git_read_vector(folder, (const char *[]){__VA_ARGS__, NULL})
#define git_run(folder, ...) git_run_vector(folder, (const char *[]){__VA_ARGS__, NULL})
char *git_read_vector(const char *folder, const char *const *arguments);
bool git_run_vector(const char *folder, const char *const *arguments);

/* The absolute path of the folder that has the objects and refs. The caller frees it. */
char *git_common_folder(const char *repository);

/* The full id of the commit that `revision` names. The caller frees it. */
char *git_resolve(const char *repository, const char *revision);

/* Makes `folder` a repository that sees every commit of `source`, unless it is one already. */
bool git_share_objects(const char *folder, const char *source);

/* For such a repository that nothing else is using. The first moves only HEAD. The second
 * rewrites just the files that differ, and leaves untracked ones. */
bool git_set_head(const char *folder, const char *commit);
bool git_check_out(const char *folder, const char *commit);

/* Twelve hex digits that stand for `text`, to name a folder by. The caller frees them. */
char *git_digest(const char *text);
