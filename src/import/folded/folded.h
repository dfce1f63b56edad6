/* Folded stacks, as flame graph tools read them: "main;parse;malloc 12". */
#ifndef IMPORT_FOLDED_FOLDED_H
#define IMPORT_FOLDED_FOLDED_H

#include "import/formats.h"

bool folded_recognize(struct span head);
bool folded_import(const struct input_file *file, struct recorder *recorder);

#endif
