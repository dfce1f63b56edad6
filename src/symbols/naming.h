/* Gives frames their names from the files that the options point to. */
#ifndef SYMBOLS_NAMING_H
#define SYMBOLS_NAMING_H

#include "base/warnings.h"
#include "base/workers.h"
#include "symbols/frame_table.h"

/* Looks up every frame that has no lines yet, in ELF files, Breakpad files and kallsyms, and
 * records on each mapping how the search went. Does nothing if the options name no source. */
bool symbolize_frames(struct frame_table *table, const struct t2p_options *options,
                      struct workers *workers, struct warnings *warnings, struct error *error);

/* Applies the trace's deobfuscation packets and then the options' maps to frames, classes and
 * fields; a later map overrides an earlier one. Whatever it renames gets a deobfuscated_name, and
 * whatever has one already, as in an exported database, is left alone. */
bool deobfuscate_frames(struct frame_table *table, const struct deobfuscation_packet *packets,
                        size_t packet_count, const struct t2p_options *options,
                        struct warnings *warnings, struct error *error);

/* Applies a DeobfuscationMapping message whatever the package, and gathers the packages of the
 * frames and classes that it knows. "" stands for frames of no known package. `has_matched` tells
 * whether it knows any. */
bool deobfuscate_for_packages(struct frame_table *table, struct span message,
                              struct string_pool *packages, bool *has_matched);

#endif
