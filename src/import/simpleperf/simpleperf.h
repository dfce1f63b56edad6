/* The output of `simpleperf report-sample --protobuf`, which Android Studio saves as a trace. */
#ifndef IMPORT_SIMPLEPERF_SIMPLEPERF_H
#define IMPORT_SIMPLEPERF_SIMPLEPERF_H

#include "import/formats.h"

bool simpleperf_recognize(struct span head);
bool simpleperf_import(const struct input_file *file, struct recorder *recorder);

#endif
