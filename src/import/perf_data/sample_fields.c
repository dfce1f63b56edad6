#include "import/perf_data/sample_fields.h"

static uint64_t word_count(uint64_t bits)
{
    return (uint64_t)__builtin_popcountll(bits);
}

static struct span take_words(struct fields *fields, uint64_t count)
{
    return fields_array(fields, count, sizeof(uint64_t));
}

static void take_task_and_time(uint64_t present, struct fields *fields,
                               struct sample_fields *sample)
{
    sample->task = (struct task_ids){UINT32_MAX, UINT32_MAX};
    if (present & SAMPLE_TID) {
        sample->task.pid = fields_u32(fields);
        sample->task.tid = fields_u32(fields);
    }
    sample->time = present & SAMPLE_TIME ? fields_u64(fields) : 0;
}

static void take_counters(uint64_t present, struct fields *fields, struct sample_fields *sample)
{
    uint64_t time_words = word_count(present & (READ_TIME_ENABLED | READ_TIME_RUNNING));
    size_t counter_bytes =
        sizeof(uint64_t) * (1 + (size_t)word_count(present & (READ_ID | READ_LOST)));
    if (!(present & READ_GROUP)) {
        take_words(fields, time_words);
        fields_bytes(fields, counter_bytes);
        return;
    }
    uint64_t count = fields_u64(fields);
    take_words(fields, time_words);
    struct span counters = fields_array(fields, count, counter_bytes);
    if (present & READ_ID) {
        sample->counters = counters;
        sample->counter_bytes = counter_bytes;
    }
}

/* Since Linux 6.16, `perf record --off-cpu` has a BPF program write a long wait as raw data. */
static void adopt_off_cpu_data(struct span raw, struct sample_fields *sample)
{
    struct fields fields = {.rest = raw};
    struct task_ids task = {.pid = fields_u32(&fields)};
    task.tid = fields_u32(&fields);
    uint64_t period = fields_u64(&fields);
    struct span chain = take_words(&fields, fields_u64(&fields));
    if (fields.is_short || chain.size == 0 || load_u64(chain.data) != CONTEXT_USER)
        return;
    sample->ip = 0;
    sample->task = task;
    sample->period = period;
    sample->chain = chain;
}

static void take_branches(uint64_t present, struct fields *fields, struct sample_fields *sample)
{
    uint64_t count = fields_u64(fields);
    take_words(fields, word_count(present & BRANCH_HW_INDEX));
    struct span branches = fields_array(fields, count, BRANCH_BYTES);
    if (present & BRANCH_COUNTERS)
        take_words(fields, count);
    if (present & BRANCH_CALL_STACK)
        sample->lbr_calls = branches;
}

bool sample_fields_decode(const struct event *event, struct span body, struct sample_fields *sample)
{
    uint64_t present = event->sample_fields;
    struct fields fields = {.rest = body};
    *sample = (struct sample_fields){.cpu = NO_INDEX};
    if (present & SAMPLE_IDENTIFIER)
        fields_u64(&fields);
    if (present & SAMPLE_IP)
        sample->ip = fields_u64(&fields);
    take_task_and_time(present, &fields, sample);
    if (present & (SAMPLE_ADDR | SAMPLE_ID | SAMPLE_STREAM_ID))
        take_words(&fields, word_count(present & (SAMPLE_ADDR | SAMPLE_ID | SAMPLE_STREAM_ID)));
    if (present & SAMPLE_CPU)
        sample->cpu = (uint32_t)fields_u64(&fields);
    sample->period = present & SAMPLE_PERIOD ? fields_u64(&fields) : event_usual_weight(event);
    if (!(present & SAMPLE_PERIOD) && sample->period == 0)
        sample->period = 1;
    if (present & SAMPLE_READ)
        take_counters(event->read_fields, &fields, sample);
    if (present & SAMPLE_CALLCHAIN)
        sample->chain = take_words(&fields, fields_u64(&fields));
    if (present & SAMPLE_RAW) {
        struct span raw = fields_bytes(&fields, fields_u32(&fields));
        if (event->type == TYPE_SOFTWARE && event->config == SOFTWARE_BPF_OUTPUT)
            adopt_off_cpu_data(raw, sample);
    }
    if (present & SAMPLE_BRANCH_STACK)
        take_branches(event->branch_fields, &fields, sample);

    /* simpleperf may drop these once it has unwound the stack. */
    bool is_whole = !fields.is_short;
    if (present & SAMPLE_STACK_USER) {
        if ((present & SAMPLE_REGS_USER) && fields_u64(&fields) != 0)
            take_words(&fields, word_count(event->user_registers));
        sample->has_raw_stack = fields_u64(&fields) > 0;
    }
    return is_whole;
}

void sample_fields_decode_trailer(const struct event *event, struct span body,
                                  struct sample_fields *sample)
{
    uint64_t present = event->sample_fields & (SAMPLE_TID | SAMPLE_TIME | SAMPLE_ID |
                                               SAMPLE_STREAM_ID | SAMPLE_CPU | SAMPLE_IDENTIFIER);
    size_t size = sizeof(uint64_t) * (size_t)word_count(present);
    if (!(event->flags & ATTR_SAMPLE_ID_ALL) || size > body.size) {
        present = 0;
        size = 0;
    }
    struct fields fields = {.rest = span_after(body, body.size - size)};
    take_task_and_time(present, &fields, sample);
}
