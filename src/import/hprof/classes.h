/* The classes of an HPROF heap dump: their names, their statics and where their fields lie. */
#ifndef IMPORT_HPROF_CLASSES_H
#define IMPORT_HPROF_CLASSES_H

#include "import/hprof/reader.h"

static inline struct hprof_class *hprof_class_at(const struct hprof_heap *heap, uint32_t index)
{
    return table_at(&heap->classes, index);
}

/* Adds the class if it is new. */
bool hprof_find_class(struct hprof_reader *reader, uint64_t id, uint32_t *index);

bool hprof_find_array_type(struct hprof_reader *reader, unsigned element_type, uint32_t *type);

/* The size of the class record that starts `ahead` bytes on, without its tag. It is 0 if the record
 * is malformed or cut off, or longer than `most`. */
size_t hprof_measure_class(struct hprof_reader *reader, size_t ahead, uint64_t most);

/* The record has been measured. */
bool hprof_add_class(struct hprof_reader *reader, const uint8_t *record);

/* Gives the class its layout if it and its superclasses have all come, and if their fields fit in
 * `instance_bytes`. */
bool hprof_lay_out_class(struct hprof_reader *reader, uint32_t index, uint32_t instance_bytes);

/* Works out what depends on other classes: the sizes of class objects and the kinds of types. */
bool hprof_finish_classes(struct hprof_reader *reader);

#endif
