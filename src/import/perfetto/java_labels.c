#include "import/perfetto/java_labels.h"

#include "import/perfetto/importer.h"

struct label_key {
    uint32_t java_class;
    uint32_t root_type;
    uint32_t is_native;
};

void java_labels_init(struct java_labels *labels)
{
    *labels = (struct java_labels){
        .classes = TABLE_OF_KEYS(struct java_class_key),
        .labels = TABLE_OF_KEYS(struct label_key),
    };
}

void java_labels_free(struct java_labels *labels)
{
    table_free(&labels->classes);
    table_free(&labels->labels);
}

static bool find_class(struct importer *importer, struct java_class_key key, uint32_t *id)
{
    bool added;
    if (!table_intern_index(&importer->java_labels.classes, &key, id, &added))
        return false;
    if (!added)
        return true;
    struct java_class row = {key.process, recorder_text(importer->recorder, key.name),
                             recorder_text(importer->recorder, key.location), ""};
    return row.name && row.location &&
           recorder_row(importer->recorder, STORE_JAVA_CLASSES, &row, NULL);
}

bool java_labels_find(struct importer *importer, struct java_class_key java_class,
                      uint32_t root_type, bool is_native, uint32_t *label)
{
    static const char *const root_names[JAVA_NO_ROOT + 1] = {
        "ROOT_UNKNOWN",           "ROOT_JNI_GLOBAL",      "ROOT_JNI_LOCAL",    "ROOT_JAVA_FRAME",
        "ROOT_NATIVE_STACK",      "ROOT_STICKY_CLASS",    "ROOT_THREAD_BLOCK", "ROOT_MONITOR_USED",
        "ROOT_THREAD_OBJECT",     "ROOT_INTERNED_STRING", "ROOT_FINALIZING",   "ROOT_DEBUGGER",
        "ROOT_REFERENCE_CLEANUP", "ROOT_VM_INTERNAL",     "ROOT_JNI_MONITOR",  "",
    };
    struct label_key key = {.root_type = root_type, .is_native = is_native};
    bool added;
    if (!find_class(importer, java_class, &key.java_class) ||
        !table_intern_index(&importer->java_labels.labels, &key, label, &added))
        return false;
    struct java_label row = {key.java_class, root_names[root_type], is_native};
    return !added || recorder_row(importer->recorder, STORE_JAVA_LABELS, &row, NULL);
}
