/* Stores ModuleSymbols packets. They apply once every frame is known, wherever they stood. */
#ifndef IMPORT_PERFETTO_SYMBOL_PACKETS_H
#define IMPORT_PERFETTO_SYMBOL_PACKETS_H

#include "base/span.h"

struct importer;

bool symbol_packets_add(struct importer *importer, struct span message);

#endif
