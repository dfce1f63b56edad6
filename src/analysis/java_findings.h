/* What leaks does differently in a Java heap. Its sizes are exact, so two dumps are enough to show
 * growth, and its graphs tell what the added objects retain and who holds them. */
#ifndef ANALYSIS_JAVA_FINDINGS_H
#define ANALYSIS_JAVA_FINDINGS_H

#include "analysis/findings.h"
#include "analysis/java_growth.h"

enum {
    JAVA_LEAST_DUMPS = 2
};

/* Judges the classes whose growth the rule for long histories has too few steps to see. */
void java_findings_judge(finding_array *findings, const struct growth *growth);

/* Compares the first graph with the last, ranks the classes that grow by what they answer for, and
 * finds the holders of the first `limit` of each behavior. Free `compared` even after a failure. */
bool java_findings_explain(finding_array *findings, struct java_growth *compared,
                           const struct growth *growth, const struct sites *sites, size_t limit,
                           struct error *error);

#endif
