/* What kept a search's result from being higher. */
#pragma once

enum search_limit {
    SEARCH_LIMIT_DUT,     /* it lost frames just above the result, or even at the minimum */
    SEARCH_LIMIT_TESTER,  /* the tester could do no more, so the result is only a lower bound */
    SEARCH_LIMIT_MAXIMUM, /* the stated maximum passed, so the result is only a lower bound */
    SEARCH_LIMIT_TRIALS,  /* the search was stopped before it was done */
};
