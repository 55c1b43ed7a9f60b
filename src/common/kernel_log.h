/* The kernel's log, through syslog(2), since /dev/kmsg can be read only from Linux 3.5 on. */
#pragma once

#include "json.h"

/* All that it still holds; "" if we may not read it. The caller frees it. */
char *kernel_log_read(void);

/* An array of the first few distinct complaints that `log` has gained since it was `earlier`. */
json_t *kernel_log_complaints(const char *earlier, const char *log);
