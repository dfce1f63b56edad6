/* Finds the Java class that a user means: the one of that name, or else the only one whose name
 * ends so after a dot or a dollar. Then dots, dollars and slashes count as the same. */
#ifndef ANALYSIS_CLASS_SEARCH_H
#define ANALYSIS_CLASS_SEARCH_H

#include "java/graph.h"
#include "profile/listing.h"

/* Set the first member and zero the rest. */
struct class_search {
    const char *wanted;
    struct listing similar;
};

void class_search_free(struct class_search *search);

/* `found` points into the graph's names, and has no data if there is no such class. It is an error
 * if several classes fit. */
bool class_search_in(struct class_search *search, const struct java_graph *graph,
                     struct span *found, struct error *error);

/* Says that no graph had the class, and which names are like it. Returns false. */
bool class_search_fail(struct class_search *search, struct error *error);

#endif
