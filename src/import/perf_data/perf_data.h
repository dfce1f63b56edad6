/* perf.data, as Linux perf and Android's simpleperf write it. */
#ifndef IMPORT_PERF_DATA_PERF_DATA_H
#define IMPORT_PERF_DATA_PERF_DATA_H

#include "import/formats.h"

bool perf_data_recognize(struct span head);
bool perf_data_import(const struct input_file *file, struct recorder *recorder);

#endif
