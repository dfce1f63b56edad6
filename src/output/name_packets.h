/* Trace packets that carry names. They have no time and no sequence, so they can be appended to a
 * trace as they are. */
#ifndef OUTPUT_NAME_PACKETS_H
#define OUTPUT_NAME_PACKETS_H

#include "base/buffer.h"
#include "symbols/frame_table.h"

/* Appends ModuleSymbols packets for the frames that were looked up. False if memory runs out. */
bool name_packets_append_symbols(struct buffer *out, const struct frame_table *table);

/* Appends DeobfuscationMapping packets that give a package the classes of `message`. */
bool name_packets_append_map(struct buffer *out, struct span package, struct span message);

#endif
