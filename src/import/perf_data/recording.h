/* All that is known of one perf.data while it is read. It is read once, from its start to its end:
 *
 *     framing.c  -> record_queue.c -> replay.c -> held samples -> the recorder
 *     features.c -> names, build ids and symbols -------------/
 */
#ifndef IMPORT_PERF_DATA_RECORDING_H
#define IMPORT_PERF_DATA_RECORDING_H

#include "import/formats.h"
#include "import/perf_data/events.h"
#include "import/perf_data/mapped_files.h"
#include "import/perf_data/record_queue.h"
#include "import/perf_data/tasks.h"

struct recording {
    const struct input_file *file;
    struct recorder *recorder;
    bool is_pipe_mode;
    bool is_simpleperf;

    struct events events;
    struct tasks tasks;
    struct mapped_files files;
    struct record_queue queue;
    struct held_samples held;
    struct known_frame *known_frames;

    bool traces_off_cpu; /* so the sched_switch samples begin waits */
    bool has_hardware_trace;
    uint64_t lost_records;
    uint64_t lost_samples;
    uint64_t unreadable_samples;
    uint64_t raw_stack_samples;
    uint64_t deferred_samples;
};

#endif
