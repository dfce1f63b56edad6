#include "import/perf_data/replay.h"

#include "import/perf_data/changes.h"
#include "import/perf_data/sample_fields.h"

enum {
    /* Linux perf needs room for two rounds over all its buffers. simpleperf writes no rounds, but
     * merges its buffers as it records. */
    QUEUE_BYTES = 256 << 20,
    SIMPLEPERF_QUEUE_BYTES = 4 << 20,
    KNOWN_FRAME_BITS = 15,
    WORD_BYTES = sizeof(uint64_t)
};

/* Over a day of nanoseconds or of cycles. Only damage gives more. */
#define MAX_SAMPLE_WEIGHT (UINT64_C(1) << 50)

/* What is queued before a change's body, or before a sample's addresses. Those are its context, its
 * ip and its call chain. */
struct queued_head {
    uint32_t type;
    uint32_t misc;
    struct task_ids task;
    struct held_sample sample;
};

/* Nearly every address repeats a recent one, and then needs no search. */
struct known_frame {
    uint64_t address;
    uint64_t version; /* of the address space; 0 for an empty slot */
    uint32_t frame;
};

static bool find_frame(struct recording *recording, const struct address_space *space,
                       uint64_t address, struct known_frame *known)
{
    struct held_frame frame = {address, .file = address_space_find(space, address)};
    /* Code without frame pointers leaves all manner of numbers in a chain. They would make each of
     * its stacks a new one. */
    if (frame.file == NO_INDEX && space != &recording->tasks.kernel)
        frame.address = 0;
    *known = (struct known_frame){address, space->version, 0};
    return held_samples_frame(&recording->held, frame, &known->frame);
}

static inline bool add_frame(struct recording *recording, const struct address_space *user,
                             uint64_t context, uint64_t address)
{
    static const struct address_space nowhere;
    const struct address_space *space = context == CONTEXT_USER     ? user
                                        : context == CONTEXT_KERNEL ? &recording->tasks.kernel
                                                                    : &nowhere;
    struct known_frame *known =
        &recording->known_frames[address * UINT64_C(0x9e3779b97f4a7c15) >> (64 - KNOWN_FRAME_BITS)];
    bool is_known =
        known->address == address && known->version == space->version && space->version > 0;
    return (is_known || find_frame(recording, space, address, known)) &&
           held_samples_push(&recording->held, known->frame);
}

static bool add_frames(struct recording *recording, const struct address_space *user,
                       struct span addresses)
{
    const uint64_t leaf_context = load_u64(addresses.data);
    const uint64_t ip = load_u64(addresses.data + WORD_BYTES);
    if (ip != 0 && !add_frame(recording, user, leaf_context, ip))
        return false;
    uint64_t context = leaf_context;
    bool is_first = true, is_caller = false;
    for (size_t at = (size_t)2 * WORD_BYTES; at < addresses.size; at += WORD_BYTES) {
        uint64_t address = load_u64(addresses.data + at);
        if (address == CONTEXT_USER_DEFERRED)
            break;
        if (address >= CONTEXT_FIRST) {
            context = address;
            is_caller = false;
            continue;
        }
        /* The chain begins with the ip again or, if the event is precise, a little after it. */
        bool is_leaf = is_first && ip != 0 &&
                       (address == ip || (context == leaf_context && !recording->is_simpleperf));
        /* A return address can be in the next line or function. simpleperf has stepped back. */
        bool steps_back = is_caller && context == CONTEXT_USER && !recording->is_simpleperf;
        if (!is_leaf && address != 0 && !add_frame(recording, user, context, address - steps_back))
            return false;
        is_first = false;
        is_caller = true;
    }
    return true;
}

static bool deliver(void *context, struct span bytes)
{
    struct recording *recording = context;
    struct queued_head head;
    memcpy(&head, bytes.data, sizeof head);
    struct span rest = span_after(bytes, sizeof head);
    if (head.type != RECORD_SAMPLE && head.type != RECORD_SWITCH)
        return changes_apply(recording, &(struct record){head.type, (uint16_t)head.misc, rest});
    struct held_sample *sample = &head.sample;
    if (!tasks_find(&recording->tasks, head.task, &sample->thread))
        return false;
    if (head.type == RECORD_SWITCH)
        return held_samples_switch_in(&recording->held, sample->thread, sample->time_ns);
    return add_frames(recording, &tasks_process_of(&recording->tasks, sample->thread)->space,
                      rest) &&
           held_samples_add(&recording->held, *sample);
}

bool replay_init(struct recording *recording)
{
    recording->queue = (struct record_queue){
        deliver, recording,
        .most_bytes = recording->is_simpleperf ? SIMPLEPERF_QUEUE_BYTES : QUEUE_BYTES};
    recording->known_frames =
        calloc((size_t)1 << KNOWN_FRAME_BITS, sizeof *recording->known_frames);
    return recording->known_frames != NULL;
}

void replay_free(struct recording *recording)
{
    record_queue_free(&recording->queue);
    free(recording->known_frames);
}

static void append_word(struct buffer *out, uint64_t word)
{
    uint8_t bytes[WORD_BYTES];
    for (size_t i = 0; i < sizeof bytes; i++)
        bytes[i] = (uint8_t)(word >> 8 * i);
    buffer_append(out, bytes, sizeof bytes);
}

/* Where the context stands in a chain; the chain's size if it does not. */
static size_t find_context(struct span chain, uint64_t context)
{
    size_t at = 0;
    while (at < chain.size && load_u64(chain.data + at) != context)
        at += WORD_BYTES;
    return at;
}

/* The processor's record of calls takes the place of the user's callers. */
static void append_chain(struct buffer *out, const struct sample_fields *fields)
{
    size_t size = fields->chain.size;
    size_t kept = fields->lbr_calls.size > 0
                      ? find_context(fields->chain, CONTEXT_USER) + (size_t)2 * WORD_BYTES
                      : SIZE_MAX;
    buffer_append(out, fields->chain.data, kept < size ? kept : size);
    for (size_t at = 0; kept <= size && at < fields->lbr_calls.size; at += BRANCH_BYTES)
        append_word(out, load_u64(fields->lbr_calls.data + at) + 1);
}

/* Without times on the other records, the file's own order is the best there is. */
static bool queue_record(struct recording *recording, uint64_t time, size_t start)
{
    const struct events *events = &recording->events;
    if (events->list.count > 0 && (events->list.items[0].flags & ATTR_SAMPLE_ID_ALL) &&
        (events->list.items[0].sample_fields & SAMPLE_TIME))
        return record_queue_add(&recording->queue, time, start);
    return record_queue_add(&recording->queue, 0, start) && record_queue_drain(&recording->queue);
}

/* `perf record --off-cpu` gives its samples a time that is past all others. */
static int64_t true_time(const struct recording *recording, uint64_t time)
{
    return (int64_t)(time <= INT64_MAX ? time : recording->queue.latest_time);
}

static bool queue_sample(struct recording *recording, const struct record *record,
                         const struct sample_fields *fields, uint32_t event, uint64_t weight)
{
    static const uint64_t contexts[MISC_MODE_MASK + 1] = {
        CONTEXT_USER,  CONTEXT_KERNEL, CONTEXT_USER,  CONTEXT_OTHER,
        CONTEXT_OTHER, CONTEXT_OTHER,  CONTEXT_OTHER, CONTEXT_OTHER};
    if (weight > MAX_SAMPLE_WEIGHT) {
        recording->unreadable_samples++;
        return true;
    }
    struct queued_head head = {RECORD_SAMPLE, .task = fields->task,
                               .sample = {.time_ns = true_time(recording, fields->time),
                                          .weight = (int64_t)weight,
                                          .event = event,
                                          .cpu = fields->cpu}};
    struct buffer *out = &recording->queue.bytes;
    size_t start = out->size;
    buffer_append(out, &head, sizeof head);
    append_word(out, contexts[record->misc & MISC_MODE_MASK]);
    append_word(out, fields->ip);
    append_chain(out, fields);
    return queue_record(recording, (uint64_t)head.sample.time_ns, start);
}

/* A sample of a group's leader is one of each member, which weighs what its counter has gained. */
static bool queue_group(struct recording *recording, const struct record *record,
                        const struct sample_fields *fields)
{
    for (size_t at = 0; at < fields->counters.size; at += fields->counter_bytes) {
        uint64_t value = load_u64(fields->counters.data + at);
        uint64_t id = load_u64(fields->counters.data + at + WORD_BYTES);
        uint32_t event;
        uint64_t gain;
        if (!events_read_counter(&recording->events, id, fields->task.tid, value, &event, &gain) ||
            (gain > 0 && !queue_sample(recording, record, fields, event, gain)))
            return false;
    }
    return true;
}

bool replay_sample(struct recording *recording, const struct record *record)
{
    uint32_t event = events_find(&recording->events, record);
    struct sample_fields fields;
    if (event == NO_INDEX ||
        !sample_fields_decode(&recording->events.list.items[event], record->body, &fields)) {
        recording->unreadable_samples++;
        return true;
    }
    struct span chain = fields.chain;
    recording->raw_stack_samples +=
        fields.has_raw_stack && find_context(chain, CONTEXT_USER) == chain.size;
    recording->deferred_samples +=
        chain.size >= (size_t)2 * WORD_BYTES &&
        load_u64(chain.data + chain.size - (size_t)2 * WORD_BYTES) == CONTEXT_USER_DEFERRED;
    return fields.counters.size > 0
               ? queue_group(recording, record, &fields)
               : queue_sample(recording, record, &fields, event, fields.period);
}

bool replay_change(struct recording *recording, const struct record *record)
{
    bool is_switch = record->type == RECORD_SWITCH || record->type == RECORD_SWITCH_CPU_WIDE;
    if (is_switch && (record->misc & MISC_SWITCH_OUT))
        return true;
    recording->traces_off_cpu |= is_switch;
    struct sample_fields fields = {0};
    uint32_t event = events_find(&recording->events, record);
    if (event != NO_INDEX)
        sample_fields_decode_trailer(&recording->events.list.items[event], record->body, &fields);
    struct queued_head head = {is_switch ? RECORD_SWITCH : record->type, record->misc, fields.task,
                               .sample = {.time_ns = true_time(recording, fields.time)}};
    struct buffer *out = &recording->queue.bytes;
    size_t start = out->size;
    buffer_append(out, &head, sizeof head);
    if (!is_switch)
        buffer_append(out, record->body.data, record->body.size);
    return queue_record(recording, (uint64_t)head.sample.time_ns, start);
}
