/* Starts another kernel without the boot loader, so that the installed boot entry stays as it is.
 */
#pragma once

#include "common/serve.h"

json_t *op_has_modules(const struct message *request);
json_t *op_add_modules(const struct message *request);
json_t *op_remove_modules(const struct message *request);
json_t *op_kexec(const struct message *request);
/* Does what op_kexec() has prepared, if anything, after this process has ended. */
void kexec_start(void);
