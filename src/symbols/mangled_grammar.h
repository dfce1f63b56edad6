/* Steps over the parts of a name in the grammar of the Itanium C++ ABI, section 5.1. It builds
 * nothing and follows no back-reference, so it takes linear time. */
#ifndef SYMBOLS_MANGLED_GRAMMAR_H
#define SYMBOLS_MANGLED_GRAMMAR_H

#include <stdbool.h>

/* The parts of a name that can hold types. */
enum mangled_part {
    PART_TEMPLATE_ARGUMENT,
    PART_CONSTRAINT, /* or another mark that says nothing of which function this is */
    PART_TYPE,       /* of a conversion operator or an inherited constructor */
    PART_LAMBDA_PARAMETERS,
    PART_PARAMETERS, /* with the return type, if that is mangled */
};

/* Set `at`, and `visit` if wanted, and zero the rest. */
struct mangled_reader {
    const char *at;
    bool failed;
    unsigned depth;
    unsigned open_parts, open_scopes, open_functions; /* that enclose `at` */

    /* These are about the current outermost part. */
    bool has_new_syntax, has_reference;

    /* Is told of each part of the outermost name, which runs from `start` to `at`. It is told too
     * of the part in which reading fails. */
    void (*visit)(struct mangled_reader *reader, enum mangled_part part, const char *start);
};

/* Reads what follows "_Z". */
void mangled_skip_encoding(struct mangled_reader *reader);

#endif
