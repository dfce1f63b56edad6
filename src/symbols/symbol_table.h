/* Names from an ELF file's symbol tables. */
#ifndef SYMBOLS_SYMBOL_TABLE_H
#define SYMBOLS_SYMBOL_TABLE_H

#include <gelf.h>

#include "symbols/lookup.h"

/* Names the outermost function of each address from .symtab or, without it, from .dynsym and
 * .gnu_debugdata. That replaces DWARF's name, which need not be the linkage name: gcc gives none
 * to static C++ functions, and clang none with -gline-tables-only. `*problem` is set if a table
 * cannot be read. False if memory runs out. */
bool symbol_table_read(Elf *elf, struct lookup *lookup, const char **problem);

#endif
