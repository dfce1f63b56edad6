/* Gives each Java class, and each way of showing it in a tree, one row. */
#ifndef IMPORT_PERFETTO_JAVA_LABELS_H
#define IMPORT_PERFETTO_JAVA_LABELS_H

#include "base/table.h"

struct importer;

/* ART's root types, of those that outrank the others or are added by us. */
enum java_root_type {
    JAVA_ROOT_UNKNOWN = 0,
    JAVA_ROOT_JNI_GLOBAL = 1,
    JAVA_ROOT_JNI_LOCAL = 2,
    JAVA_ROOT_STICKY_CLASS = 5,
    JAVA_ROOT_VM_INTERNAL = 13,
    JAVA_NO_ROOT = 15, /* one past the last */
};

/* The name and the location are indexes into importer.strings. */
struct java_class_key {
    uint32_t process;
    uint32_t name;
    uint32_t location;
};

struct java_labels {
    struct table classes;
    struct table labels;
};

void java_labels_init(struct java_labels *labels);
void java_labels_free(struct java_labels *labels);

bool java_labels_find(struct importer *importer, struct java_class_key java_class,
                      uint32_t root_type, bool is_native, uint32_t *label);

#endif
