/* The columns that say how a candidate differs from its baseline, for compare and for show. */
#pragma once

#include "grid.h"
#include "results/stats/comparison.h"

struct change_texts {
    struct phrase change, interval; /* in percent, or for a share of the frames in points */
    struct phrase ns, ns_interval;  /* for each packet or lookup */
};

/* finding_cost(), unless that counts instructions. */
struct estimate finding_ns(const struct finding *finding);
/* What is unknown is "". */
struct change_texts change_texts(const struct finding *finding);
/* The verdict with no threshold, such as "slower" or "no proven change". */
const char *proof_text(const struct finding *finding);

/* The metric of every compared pair, or NULL if there are several. */
const struct metric *only_metric(const struct comparison *comparison);
/* What a column of `ns` is called. */
const char *ns_title(const struct result *cell);
