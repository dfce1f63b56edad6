/* What the importers of sampling profilers' files have in common. */
#ifndef IMPORT_SAMPLING_H
#define IMPORT_SAMPLING_H

#include "import/formats.h"

#define KERNEL_PATH "[kernel.kallsyms]"
#define OFF_CPU_EVENT "off-cpu"
#define SWITCH_EVENT "sched:sched_switch"

struct sampled_event {
    struct span name; /* as perf spells it, such as "cycles:u" */
    bool has_weights;
    bool weight_is_optional;
    struct span unit; /* of the weights; if it is empty, the name tells */
    uint64_t period;
    uint64_t frequency;
};

bool sampling_is_clock(struct span event_name);

/* Records an event with the unit and the flags that its name calls for. */
bool sampling_event(struct recorder *recorder, const struct sampled_event *event, uint32_t *id);

/* Records a stack that starts at the leaf, and turns `frames` around. An empty one is given an
 * unknown frame, so that its samples still count. */
bool sampling_callstack(struct recorder *recorder, index_array *frames, uint32_t *id);

/* Records a frame that is known by name, which may be empty, and perhaps by its file's path. */
bool sampling_named_frame(struct recorder *recorder, struct span name, struct span path,
                          uint64_t address, uint32_t *id);

/* The thread of a file that names none. */
bool sampling_unknown_thread(struct recorder *recorder, uint32_t *id);

/* A function's name without the tag, such as " [jit]", that our profiles give ART's frames. */
struct span sampling_untagged_name(struct span name);

/* Warns that the profiler dropped samples, if `count` is above 0. */
bool sampling_lost(struct recorder *recorder, uint64_t count);

/* Warns that the file ends too soon. What is left of it is skipped. */
bool sampling_cut(const struct input_file *file);

/* Warns if another recording follows the end of this one. Real files have other bytes there. */
bool sampling_end(const struct input_file *file, const char *magic);

/* Refuses a binary file whose line feeds a shell or a terminal has rewritten. */
bool sampling_check_not_mangled(const struct input_file *file, struct recorder *recorder);

/* Fails with a message that begins with the file's place, such as "the input ". */
bool sampling_refuse(const struct input_file *file, struct recorder *recorder,
                     enum t2p_status status, const char *format, ...) PRINTF_LIKE(4, 5);

/* trace_to_text-formats(7) states these. */
enum {
    MAX_EVENTS = 4096,
    MAX_SECTION_BYTES = 1 << 30 /* of a part of a file that must be in memory at once */
};

#define ABOUT_SAMPLES ((struct warning){.process = NO_INDEX, .kinds = T2P_KIND_PERF})

#endif
