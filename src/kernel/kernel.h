/* Turns a value of the key "kernel" into files that a guest can boot. */
#pragma once

#include <stdbool.h>

struct kernel {
    char *image;   /* a bzImage */
    char *release; /* as the image states it */
    char *modules; /* the folder that holds modules.dep, or NULL */
};

/* Refuses a value that cannot work, without fetching or building. `repository` may be NULL. */
bool kernel_check(const char *name, const char *repository);

/* Fetches, unpacks or builds whatever the cache lacks. The caller frees `kernel` either way. */
bool kernel_obtain(const char *name, const char *repository, struct kernel *kernel);
void kernel_free(struct kernel *kernel);

/* The file whose content decides what a local kernel is, or NULL. The caller frees it. */
char *kernel_local_file(const char *name);
/* The REV of "git:REV", within `name`, or NULL. */
const char *kernel_revision(const char *name);
