/* Breakpad's text format for symbols, as dump_syms writes it. */
#ifndef SYMBOLS_BREAKPAD_H
#define SYMBOLS_BREAKPAD_H

#include "symbols/lookup.h"
#include "symbols/text_file.h"

/* Answers nothing unless the whole file is sound. */
bool breakpad_read(struct text_file *file, struct lookup *lookup, struct error *error);

#endif
