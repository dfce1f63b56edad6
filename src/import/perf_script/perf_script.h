/* The text that `perf script` and simpleperf's report_sample.py print. */
#ifndef IMPORT_PERF_SCRIPT_PERF_SCRIPT_H
#define IMPORT_PERF_SCRIPT_PERF_SCRIPT_H

#include "import/formats.h"

bool perf_script_recognize(struct span head);
bool perf_script_import(const struct input_file *file, struct recorder *recorder);

#endif
