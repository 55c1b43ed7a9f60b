/* direction=reply: the far side answers each flow as it arrived, translated or not. */
#pragma once

#include "trial.h"

/* Frames of that protocol along the flows of `requests`: back, or like the requests themselves. */
struct stream_request stream_following(const struct stream_request *requests,
                                       enum protocol protocol, bool back, int family);

/* Makes `requests` the first stream of a trial with replies, and gives the second. Where the flows
 * are new, or the DUT may have forgotten them, it first sends each once. */
bool replies_prepare(struct lab *lab, struct stream_request *requests,
                     struct stream_request *replies);
