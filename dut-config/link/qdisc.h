/* Gives a link its root qdisc, in tc's words. */
#pragma once

#include "common/serve.h"

/* "name" is the link and "qdisc" the words. The result is how tc then describes it. */
json_t *op_qdisc(const struct message *request);
