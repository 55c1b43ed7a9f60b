/* Runs a trial that keeps a timeline, in a file as it goes and afterwards in the record. */
#pragma once

#include "watch.h"

/* `run` is such as trial_run(). A watcher that the measurement has sees each second too. */
bool trial_run_logged(struct measurement *measurement, struct trial_plan plan, struct trial *trial,
                      bool (*run)(struct measurement *, struct trial_plan, struct trial *));
