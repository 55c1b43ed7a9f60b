/* Withdraws routes and adds them again at a steady rate, beside the traffic. */
#pragma once

#include "common/serve.h"

json_t *op_churn(const struct message *request);
json_t *op_churn_end(const struct message *request);
