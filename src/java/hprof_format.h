/* HPROF, the heap dump format of the JVM and of Android, as its reader and its writer share it.
 * Numbers are big-endian. A file is a header and then records: a tag, 4 bytes of time, 4 of length
 * and a body. The body of a heap dump is sub-records, which have a tag but no length. */
#ifndef JAVA_HPROF_FORMAT_H
#define JAVA_HPROF_FORMAT_H

#include <stdint.h>

/* It goes on with a digit, a NUL, 4 bytes for the size of an id, and 8 of ms since 1970. */
#define HPROF_MAGIC "JAVA PROFILE 1.0"

enum {
    HPROF_RECORD_HEAD_BYTES = 9
};

enum hprof_tag {
    HPROF_STRING = 0x01,
    HPROF_LOAD_CLASS = 0x02,
    HPROF_STACK_TRACE = 0x05,
    HPROF_HEAP_DUMP = 0x0c,
    HPROF_HEAP_DUMP_SEGMENT = 0x1c,
    HPROF_HEAP_DUMP_END = 0x2c,
    HPROF_NOTES = 0x74, /* our own, which other readers skip */
};

enum hprof_heap_tag {
    HPROF_ROOT_JNI_GLOBAL = 0x01,
    HPROF_ROOT_JNI_LOCAL = 0x02,
    HPROF_ROOT_JAVA_FRAME = 0x03,
    HPROF_ROOT_NATIVE_STACK = 0x04,
    HPROF_ROOT_STICKY_CLASS = 0x05,
    HPROF_ROOT_THREAD_BLOCK = 0x06,
    HPROF_ROOT_MONITOR_USED = 0x07,
    HPROF_ROOT_THREAD_OBJECT = 0x08,
    HPROF_CLASS = 0x20,
    HPROF_INSTANCE = 0x21,
    HPROF_OBJECT_ARRAY = 0x22,
    HPROF_PRIMITIVE_ARRAY = 0x23,
    HPROF_ROOT_UNKNOWN = 0xff,
    /* Android's. */
    HPROF_ROOT_INTERNED_STRING = 0x89,
    HPROF_ROOT_FINALIZING = 0x8a,
    HPROF_ROOT_DEBUGGER = 0x8b,
    HPROF_ROOT_REFERENCE_CLEANUP = 0x8c,
    HPROF_ROOT_VM_INTERNAL = 0x8d,
    HPROF_ROOT_JNI_MONITOR = 0x8e,
    HPROF_UNREACHABLE = 0x90,
    HPROF_PRIMITIVE_ARRAY_WITHOUT_DATA = 0xc3,
    HPROF_HEAP_NAME = 0xfe,
};

enum hprof_value_type {
    HPROF_OBJECT = 2,
    HPROF_BOOLEAN = 4,
    HPROF_CHAR,
    HPROF_FLOAT,
    HPROF_DOUBLE,
    HPROF_BYTE,
    HPROF_SHORT,
    HPROF_INT,
    HPROF_LONG,
    HPROF_VALUE_TYPE_END,
};

struct hprof_primitive {
    const char *name;
    char letter; /* in the JVM's name for an array, as in "[B" */
    uint8_t size;
};

/* `size` is 0 unless the type is a primitive one. */
static inline struct hprof_primitive hprof_primitive(unsigned type)
{
    static const struct hprof_primitive primitives[HPROF_VALUE_TYPE_END] = {
        [HPROF_BOOLEAN] = {"boolean", 'Z', 1}, [HPROF_CHAR] = {"char", 'C', 2},
        [HPROF_FLOAT] = {"float", 'F', 4},     [HPROF_DOUBLE] = {"double", 'D', 8},
        [HPROF_BYTE] = {"byte", 'B', 1},       [HPROF_SHORT] = {"short", 'S', 2},
        [HPROF_INT] = {"int", 'I', 4},         [HPROF_LONG] = {"long", 'J', 8},
    };
    return primitives[type < HPROF_VALUE_TYPE_END ? type : 0];
}

/* The element type of an array class such as "int[]", or 0 if it is no array of primitives. */
unsigned hprof_element_type(const char *class_name);

#define HPROF_REGISTRY_CLASS "libcore.util.NativeAllocationRegistry"
#define HPROF_REGISTRY_SIZE_FIELD "size"

/* A record of notes holds what a heap graph knows and HPROF cannot say. It comes before the heap.
 * After this text, each note is a kind, an id and 8 bytes of value. */
#define HPROF_NOTES_MAGIC "trace_to_text 1"

enum hprof_note_kind {
    HPROF_NOTE_MADE_UP,      /* objects from this id on were added by the writer */
    HPROF_NOTE_ROOT,         /* a java_root_type; these notes replace the file's roots */
    HPROF_NOTE_SHALLOW_SIZE, /* where it is not what the object's record implies */
    HPROF_NOTE_NATIVE_SIZE,
    HPROF_NOTE_TYPE_KIND,  /* the java_type_kind of a class */
    HPROF_NOTE_INCOMPLETE, /* the graph had lost objects or roots */
};

#endif
