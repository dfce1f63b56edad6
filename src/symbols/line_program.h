/* Runs a DWARF line program. Linkers move the lines of discarded code to address 0, from where a
 * long function reaches into live ones. libdw sorts all rows by address, which is slow and mixes
 * the two for good. Here those rows can be passed over. */
#ifndef SYMBOLS_LINE_PROGRAM_H
#define SYMBOLS_LINE_PROGRAM_H

#include "base/wire.h"

struct line_row {
    uint64_t address;
    uint64_t file; /* an index into the unit's files */
    uint64_t line;
};

/* `row` holds from its address up to `end`. */
struct line_range {
    struct line_row row;
    uint64_t end;
    uint64_t sequence_start; /* the address of the run of code that it is in */
};

struct line_program {
    struct span header; /* all that precedes the code; empty if it is malformed */
    struct cursor code;
    bool big_endian;
    uint8_t instruction_size, line_range, opcode_base;
    int8_t line_base;
    const uint8_t *operand_counts; /* of opcodes 1 and up */
    struct line_row next;
    struct line_range last;
    bool in_sequence;
};

/* `bytes` run from the program's header to the end of .debug_line. A malformed program ends
 * early, or has no ranges. */
void line_program_init(struct line_program *program, struct span bytes, bool big_endian);

bool line_program_next(struct line_program *program, struct line_range *range);

#endif
