/* For each address of a lookup, the record that starts nearest below it. Records come in any
 * order, and memory grows with the addresses, not with the records. */
#ifndef SYMBOLS_NEAREST_H
#define SYMBOLS_NEAREST_H

#include "symbols/lookup.h"

struct code_record {
    uint64_t start;
    uint64_t size;
    uint64_t rank;    /* of records with one start, the first of the highest rank wins */
    struct span name; /* of a symbol */
    uint64_t file;    /* of a line */
    uint64_t line;
};

struct nearest {
    struct lookup *lookup;
    struct nearest_slot *slots;
};

bool nearest_init(struct nearest *nearest, struct lookup *lookup);

/* Accepts a zeroed one. */
void nearest_free(struct nearest *nearest);

/* Copies what it needs. */
bool nearest_offer(struct nearest *nearest, const struct code_record *record);

/* Call after the last offer. */
void nearest_settle(struct nearest *nearest);

/* The nearest record even if it ends before the address; NULL if there is none. */
const struct code_record *nearest_below(const struct nearest *nearest, size_t index);

/* NULL if the nearest record ends before the address, or there is none. */
const struct code_record *nearest_at(const struct nearest *nearest, size_t index);

/* Names the function of each address that a record covers. */
bool nearest_name_functions(const struct nearest *nearest);

#endif
