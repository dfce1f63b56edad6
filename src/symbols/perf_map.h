/* The perf-PID.map that a JIT runtime writes: lines of "start size name", in hex. */
#ifndef SYMBOLS_PERF_MAP_H
#define SYMBOLS_PERF_MAP_H

#include "symbols/lookup.h"
#include "symbols/text_file.h"

bool is_perf_map_name(const char *name);

/* Of two functions at one address, the later line's is taken. */
bool perf_map_read(struct text_file *file, struct lookup *lookup, struct error *error);

#endif
