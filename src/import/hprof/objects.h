/* The sub-records of an HPROF heap dump: roots, classes, instances and arrays. */
#ifndef IMPORT_HPROF_OBJECTS_H
#define IMPORT_HPROF_OBJECTS_H

#include "import/hprof/reader.h"

/* Reads the `size` bytes of a heap dump or of one of its segments, or up to a cut. */
bool hprof_read_segment(struct hprof_reader *reader, uint32_t size);

/* Adds the instances that had to wait for their classes. */
bool hprof_add_early_instances(struct hprof_reader *reader);

#endif
