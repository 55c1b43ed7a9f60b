/* Sets sysctls and reads them back. */
#pragma once

#include "common/serve.h"

json_t *op_sysctl(const struct message *request);
