/* The changes in a history, and whether it ends in a regression. */
#pragma once

#include "history.h"

/* Fills in each course's changes of more than `threshold`, and its points' levels. The campaigns
 * on both sides of a change are read again, for what differed. */
bool history_find_changes(struct history *history, double threshold);

/* The course's point in the newest campaign, or NULL. */
const struct point *course_latest(const struct history *history, const struct course *course);
/* Whether that is invalid or failed, or lacks a result that an earlier one has. */
bool course_broke(const struct history *history, const struct course *course);
/* The latest change for the worse that later ones have not made up for, or NULL. */
const struct turning *course_regression(const struct history *history, const struct course *course);
/* Whether it has such a change, or broke. */
bool course_regressed(const struct history *history, const struct course *course);
bool history_regressed(const struct history *history);
