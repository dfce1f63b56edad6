/* What symbolize, deobfuscate and bundle share: they turn names into trace packets. */
#ifndef CLI_NAME_EXPORT_H
#define CLI_NAME_EXPORT_H

#include "cli/call.h"
#include "cli/load.h"

/* Loads the trace with every source of names but the maps, and lists the libraries that still have
 * none. Destroy the converter even after a failure. */
enum exit_status load_with_symbols(const char *path, const struct t2p_options *options,
                                   struct t2p_converter **converter);

/* For --verbose: says how the search went for each mapping that was searched for. */
void say_searches(const struct frame_table *table);

/* Appends the packets of a map, and nothing if it is bad. `converter` may be NULL if the map has a
 * package. */
bool append_map_packets(struct buffer *packets, const struct t2p_proguard_map *map,
                        struct t2p_converter *converter, struct error *error);

/* Writes to the call's second operand, or to standard output. */
bool write_packets(const struct call *call, struct buffer *packets, struct error *error);

#endif
