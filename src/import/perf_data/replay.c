#include "import/perf_data/replay.h"

#include "import/perf_data/changes.h"
#include "import/perf_data/sample_fields.h"

enum {
    /* A round of Linux perf's is at most its buffers. simpleperf writes no rounds, but merges its
     * buffers as it records. */
    ROUND_BYTES = 128 << 20,
    SIMPLEPERF_ROUND_BYTES = 2 << 20,
    KNOWN_FRAME_BITS = 15,
    WORD_BYTES = sizeof(uint64_t)
};

/* Over a day of nanoseconds or of cycles. Only damage gives more. */
#define MAX_SAMPLE_WEIGHT (UINT64_C(1) << 50)

/* What is queued before a change's body, or before a sample's call chain. */
struct queued_head {
    uint16_t type;
    uint16_t misc;
    uint32_t cpu;
    struct task_ids task;
    int64_t time_ns;
    int64_t weight;
    uint64_t ip;
    uint32_t event;
};

/* Nearly every address repeats a recent one, and then needs no search. */
struct known_frame {
    uint64_t address;
    uint64_t next_version; /* the address space's plus 1, so that 0 is an empty slot */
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
    *known = (struct known_frame){address, space->version + 1, 0};
    return held_samples_frame(&recording->held, frame, &known->frame);
}

static inline bool known_frame(struct recording *recording, const struct address_space *space,
                               uint64_t address, uint32_t *frame)
{
    struct known_frame *known =
        &recording->known_frames[address * UINT64_C(0x9e3779b97f4a7c15) >> (64 - KNOWN_FRAME_BITS)];
    bool ok = (known->address == address && known->next_version == space->version + 1) ||
              find_frame(recording, space, address, known);
    *frame = known->frame;
    return ok;
}

static const struct address_space *space_of(const struct recording *recording,
                                            const struct address_space *user, uint64_t context)
{
    static const struct address_space nowhere;
    return context == CONTEXT_USER     ? user
           : context == CONTEXT_KERNEL ? &recording->tasks.kernel
                                       : &nowhere;
}

static uint64_t context_of(const struct queued_head *head)
{
    unsigned mode = head->misc & MISC_MODE_MASK;
    return mode == MISC_KERNEL ? CONTEXT_KERNEL : mode <= MISC_USER ? CONTEXT_USER : CONTEXT_OTHER;
}

/* `frames` has room for the ip and the whole chain. Returns their end, or NULL on a failure. */
static uint32_t *find_frames(struct recording *recording, const struct address_space *user,
                             const struct queued_head *head, struct span chain, uint32_t *frames)
{
    const struct address_space *leaf_space = space_of(recording, user, context_of(head));
    const struct address_space *space = leaf_space;
    const bool is_linux = !recording->is_simpleperf;
    bool expects_ip = head->ip != 0;
    if (expects_ip && !known_frame(recording, space, head->ip, frames++))
        return NULL;
    uint64_t step_back = 0;
    for (size_t at = 0; at < chain.size; at += WORD_BYTES) {
        uint64_t address = load_u64(chain.data + at);
        if (address >= CONTEXT_FIRST) {
            if (address == CONTEXT_USER_DEFERRED)
                break;
            space = space_of(recording, user, address);
            step_back = 0;
            continue;
        }
        /* The chain begins with the ip again or, if the event is precise, a little after it. */
        bool is_ip = expects_ip && (address == head->ip || (space == leaf_space && is_linux));
        if (!is_ip && address != 0 && !known_frame(recording, space, address - step_back, frames++))
            return NULL;
        expects_ip = false;
        /* A return address can be in the next line or function. simpleperf has stepped back. */
        step_back = space == user && is_linux;
    }
    return frames;
}

static bool deliver(void *context, struct span bytes)
{
    struct recording *recording = context;
    struct queued_head head;
    memcpy(&head, bytes.data, sizeof head);
    struct span rest = span_after(bytes, sizeof head);
    if (head.type != RECORD_SAMPLE && head.type != RECORD_SWITCH)
        return changes_apply(recording, &(struct record){head.type, head.misc, rest});
    struct held_sample sample = {head.time_ns, head.weight, .event = head.event, .cpu = head.cpu};
    if (recording->files.first_sample_ns == 0)
        recording->files.first_sample_ns = head.time_ns;
    if (!tasks_find(&recording->tasks, head.task, &sample.thread))
        return false;
    if (head.type == RECORD_SWITCH)
        return held_samples_switch_in(&recording->held, sample.thread, sample.time_ns);
    const struct address_space *user = &tasks_process_of(&recording->tasks, sample.thread)->space;
    uint32_t *frames = held_samples_stack_room(&recording->held, 1 + rest.size / WORD_BYTES);
    uint32_t *end = frames ? find_frames(recording, user, &head, rest, frames) : NULL;
    return end && held_samples_add(&recording->held, sample, (size_t)(end - frames));
}

bool replay_init(struct recording *recording)
{
    recording->queue = (struct record_queue){
        deliver, recording,
        .most_round_bytes = recording->is_simpleperf ? SIMPLEPERF_ROUND_BYTES : ROUND_BYTES};
    recording->known_frames =
        calloc((size_t)1 << KNOWN_FRAME_BITS, sizeof *recording->known_frames);
    return recording->known_frames != NULL;
}

void replay_free(struct recording *recording)
{
    record_queue_free(&recording->queue);
    free(recording->known_frames);
}

/* Where the context stands in a chain; the chain's size if it does not. */
static size_t find_context(struct span chain, uint64_t context)
{
    size_t at = 0;
    while (at < chain.size && load_u64(chain.data + at) != context)
        at += WORD_BYTES;
    return at;
}

/* Gives the place for the `size` bytes after the head, or NULL on a failure. Without times on the
 * other records, the file's own order is the best there is. */
static inline uint8_t *queue_record(struct recording *recording, const struct queued_head *head,
                                    size_t size)
{
    const struct event *first = recording->events.list.items;
    bool is_timed =
        first && (first->flags & ATTR_SAMPLE_ID_ALL) && (first->sample_fields & SAMPLE_TIME);
    if (!is_timed && !record_queue_drain(&recording->queue))
        return NULL;
    uint8_t *out =
        record_queue_add(&recording->queue, (uint64_t)head->time_ns, sizeof *head + size);
    if (out)
        memcpy(out, head, sizeof *head);
    return out ? out + sizeof *head : NULL;
}

/* The processor's record of calls takes the place of the user's callers. */
static bool queue_with_chain(struct recording *recording, const struct queued_head *head,
                             const struct sample_fields *fields)
{
    struct span chain = fields->chain;
    size_t calls = fields->lbr_calls.size / BRANCH_BYTES;
    size_t first_caller =
        calls > 0 ? find_context(chain, CONTEXT_USER) + (size_t)2 * WORD_BYTES : SIZE_MAX;
    if (first_caller <= chain.size)
        chain.size = first_caller;
    else
        calls = 0;
    uint8_t *out = queue_record(recording, head, chain.size + calls * WORD_BYTES);
    if (out && chain.size > 0)
        memcpy(out, chain.data, chain.size);
    /* It has the call itself, where a chain has an address after it. */
    for (size_t i = 0; out && i < calls; i++)
        store_u64(out + chain.size + i * WORD_BYTES,
                  load_u64(fields->lbr_calls.data + i * BRANCH_BYTES) + 1);
    return out != NULL;
}

/* `perf record --off-cpu` gives its samples a time that is past all others. */
static int64_t true_time(const struct recording *recording, uint64_t time)
{
    return (int64_t)(time <= INT64_MAX ? time : recording->queue.latest_time);
}

static bool queue_sample(struct recording *recording, const struct record *record,
                         const struct sample_fields *fields, uint32_t event, uint64_t weight)
{
    if (weight > MAX_SAMPLE_WEIGHT) {
        recording->unreadable_samples++;
        return true;
    }
    struct queued_head head = {.type = RECORD_SAMPLE,
                               .misc = record->misc,
                               .cpu = fields->cpu,
                               .task = fields->task,
                               .time_ns = true_time(recording, fields->time),
                               .weight = (int64_t)weight,
                               .ip = fields->ip,
                               .event = event};
    return queue_with_chain(recording, &head, fields);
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
    struct queued_head head = {.type = (uint16_t)(is_switch ? RECORD_SWITCH : record->type),
                               .misc = record->misc,
                               .task = fields.task,
                               .time_ns = true_time(recording, fields.time)};
    size_t size = is_switch ? 0 : record->body.size;
    uint8_t *out = queue_record(recording, &head, size);
    if (out)
        memcpy(out, record->body.data, size);
    return out != NULL;
}
