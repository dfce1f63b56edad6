#include "import/perf_data/replay.h"

#include "import/perf_data/changes.h"
#include "import/perf_data/sample_fields.h"

enum {
    /* Linux perf needs room for two rounds over all its buffers. simpleperf writes no rounds, but
     * merges its buffers as it records. */
    QUEUE_BYTES = 256 << 20,
    SIMPLEPERF_QUEUE_BYTES = 4 << 20,
    KNOWN_CHAIN_COUNT = 1 << 16,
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

/* Most samples repeat the addresses of a recent one, which then need no lookup. */
struct known_chain {
    struct digest addresses;
    uint64_t user_version;
    uint64_t kernel_version;
    uint32_t stack;
};

static bool add_frame(struct recording *recording, const struct address_space *user,
                      uint64_t context, uint64_t address)
{
    struct held_frame frame = {address, .file = NO_INDEX};
    if (context == CONTEXT_KERNEL || context == CONTEXT_USER)
        frame.file = address_space_find(context == CONTEXT_KERNEL ? &recording->tasks.kernel : user,
                                        address);
    /* Code without frame pointers leaves all manner of numbers in a chain. They would make each of
     * its stacks a new one. */
    if (frame.file == NO_INDEX && context != CONTEXT_KERNEL && recording->stack.count > 0)
        frame.address = 0;
    uint32_t id;
    return held_samples_frame(&recording->held, frame, &id) && array_append(&recording->stack, id);
}

static bool find_frames(struct recording *recording, const struct address_space *user,
                        struct span addresses)
{
    const uint64_t leaf_context = load_u64(addresses.data);
    const uint64_t ip = load_u64(addresses.data + WORD_BYTES);
    recording->stack.count = 0;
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

static bool find_stack(struct recording *recording, uint32_t thread, struct span addresses,
                       uint32_t *stack)
{
    const struct address_space *user = &tasks_process_of(&recording->tasks, thread)->space;
    struct digest key = digest_of(addresses.data, addresses.size);
    struct known_chain *known = &recording->known_chains[key.low % KNOWN_CHAIN_COUNT];
    if (memcmp(&known->addresses, &key, sizeof key) != 0 || known->user_version != user->version ||
        known->kernel_version != recording->tasks.kernel.version) {
        *known = (struct known_chain){key, user->version, recording->tasks.kernel.version, 0};
        if (!find_frames(recording, user, addresses) ||
            !held_samples_stack(&recording->held, &recording->stack, &known->stack))
            return false;
    }
    *stack = known->stack;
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
    return tasks_find(&recording->tasks, head.task, &head.sample.thread) &&
           (head.type == RECORD_SWITCH ||
            find_stack(recording, head.sample.thread, rest, &head.sample.stack)) &&
           held_samples_add(&recording->held, &head.sample);
}

void replay_init(struct recording *recording)
{
    recording->queue = (struct record_queue){
        deliver, recording,
        .most_bytes = recording->is_simpleperf ? SIMPLEPERF_QUEUE_BYTES : QUEUE_BYTES};
}

void replay_free(struct recording *recording)
{
    record_queue_free(&recording->queue);
    free(recording->known_chains);
    free(recording->stack.items);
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
    if (!recording->known_chains &&
        !(recording->known_chains = calloc(KNOWN_CHAIN_COUNT, sizeof *recording->known_chains)))
        return false;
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
    struct queued_head head = {
        is_switch ? RECORD_SWITCH : record->type, record->misc, fields.task,
        .sample = {.time_ns = true_time(recording, fields.time), .stack = NO_INDEX}};
    struct buffer *out = &recording->queue.bytes;
    size_t start = out->size;
    buffer_append(out, &head, sizeof head);
    if (!is_switch)
        buffer_append(out, record->body.data, record->body.size);
    return queue_record(recording, (uint64_t)head.sample.time_ns, start);
}
