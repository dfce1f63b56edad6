/* Stores ModuleSymbols packets. They apply once every frame is known, wherever they stood. */
#ifndef INGEST_SYMBOL_PACKETS_H
#define INGEST_SYMBOL_PACKETS_H

#include "base/span.h"

struct ingest;

bool symbol_packets_add(struct ingest *ingest, struct span message);

#endif
