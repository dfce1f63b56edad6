#include "store/tables.h"

/* clang-format off */
/* NOLINTBEGIN(bugprone-macro-parentheses): a type cannot stand in parentheses */
#define MEMBER(row, member, type) \
    _Generic(((struct row *)0)->member, type: true), offsetof(struct row, member)
/* NOLINTEND(bugprone-macro-parentheses) */
#define TEXT(row, member) {MEMBER(row, member, const char *)}
#define BYTES(row, member) .bytes = {MEMBER(row, member, struct span)}
#define CHUNKS \
    {sizeof(struct chunk), BYTES(chunk, records), .is_spooled = true, \
     .key = {MEMBER(chunk, key, uint32_t)}}
/* clang-format on */

const struct table_layout table_layouts[STORE_TABLE_COUNT] = {
    [STORE_MAPPINGS] = {.row_size = sizeof(struct mapping),
                        .texts = {TEXT(mapping, path), TEXT(mapping, build_id)}},
    [STORE_FRAMES] = {.row_size = sizeof(struct frame),
                      .texts = {TEXT(frame, name), TEXT(frame, deobfuscated_name)}},
    [STORE_FRAME_SYMBOLS] = {.row_size = sizeof(struct frame_symbol),
                             .texts = {TEXT(frame_symbol, function), TEXT(frame_symbol, file)}},
    [STORE_CALLSTACKS] = {.row_size = sizeof(struct callstack),
                          BYTES(callstack, frames),
                          .is_spooled = true},
    [STORE_SYMBOL_MODULES] = {.row_size = sizeof(struct symbol_module),
                              .texts = {TEXT(symbol_module, path), TEXT(symbol_module, build_id)}},
    [STORE_ADDRESS_SYMBOLS] = {.row_size = sizeof(struct address_symbol),
                               .texts = {TEXT(address_symbol, function),
                                         TEXT(address_symbol, file)}},
    [STORE_DEOBFUSCATION_PACKETS] = {.row_size = sizeof(struct deobfuscation_packet),
                                     BYTES(deobfuscation_packet, message)},
    [STORE_PROCESSES] = {.row_size = sizeof(struct process),
                         .texts = {TEXT(process, name), TEXT(process, package)}},
    [STORE_THREADS] = {.row_size = sizeof(struct thread), .texts = {TEXT(thread, name)}},
    [STORE_HEAPS] = {.row_size = sizeof(struct heap),
                     .texts = {TEXT(heap, name), TEXT(heap, file_label)}},
    [STORE_DUMPS] = {.row_size = sizeof(struct dump)},
    [STORE_DUMP_RECORDS] = CHUNKS,
    [STORE_JAVA_CLASSES] = {.row_size = sizeof(struct java_class),
                            .texts = {TEXT(java_class, name), TEXT(java_class, location),
                                      TEXT(java_class, deobfuscated_name)}},
    [STORE_JAVA_LABELS] = {.row_size = sizeof(struct java_label),
                           .texts = {TEXT(java_label, root_type)}},
    [STORE_JAVA_FIELDS] = {.row_size = sizeof(struct java_field_row),
                           .texts = {TEXT(java_field_row, owner), TEXT(java_field_row, name),
                                     TEXT(java_field_row, deobfuscated_owner),
                                     TEXT(java_field_row, deobfuscated_name)}},
    [STORE_JAVA_GRAPHS] = CHUNKS,
    [STORE_PERF_EVENTS] = {.row_size = sizeof(struct perf_event),
                           .texts = {TEXT(perf_event, name), TEXT(perf_event, rate),
                                     TEXT(perf_event, unit)}},
    [STORE_PERF_SAMPLES] = CHUNKS,
    [STORE_WARNINGS] = {.row_size = sizeof(struct warning), .texts = {TEXT(warning, text)}},
    [STORE_STATISTICS] = {.row_size = sizeof(struct statistic), .texts = {TEXT(statistic, name)}},
    [STORE_UNWIND_BUCKETS] = {.row_size = sizeof(struct unwind_bucket)},
    [STORE_CONTENTS] = {.row_size = sizeof(struct content), .texts = {TEXT(content, name)}},
    [STORE_INPUTS] = {.row_size = sizeof(struct input_format), .texts = {TEXT(input_format, name)}},
    [STORE_SCRATCH] = CHUNKS,
    [STORE_DEFERRED_PACKETS] = {.row_size = sizeof(struct deferred_packet),
                                BYTES(deferred_packet, payload),
                                .is_spooled = true,
                                .key = {MEMBER(deferred_packet, epoch, uint32_t)},
                                .order = {MEMBER(deferred_packet, order, int64_t)}},
};
