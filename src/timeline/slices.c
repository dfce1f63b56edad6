#include "timeline/slices.h"

#include <math.h>

#include "output/json.h"
#include "timeline/flows.h"

enum {
    MAX_MATCH_DEPTH = 256, /* how far down its stack an end looks for its beginning */
    FLOW_SORT_SHARE = 4
};

/* A slice that has begun. Its record follows. */
struct open_slice {
    struct open_slice *below;
    uint64_t ns;
    uint64_t place;
    size_t size;
    uint8_t record[];
};

struct slice_stack {
    struct digest key;
    struct open_slice *top;
};

struct slicer {
    struct recording *recording;
    struct sorter *lines;
    struct sorter flow_steps;
    struct table stacks;
    size_t stacks_limit; /* at which the empty ones are dropped */
    struct buffer line, scratch;
};

enum role {
    ROLE_BEGIN,
    ROLE_END,
    ROLE_SINGLE, /* one line, on a track */
    ROLE_OTHER,  /* likewise, and no flow can bind to it */
    ROLE_NONE
};

/* An event with its track looked up. `line` is what it gives if nothing is paired with it. */
struct placed_event {
    struct track_event event;
    struct track_owner owner;
    enum role role;
    bool is_async;
    bool has_legacy_id;
    struct chrome_event line;
};

static bool is_one_of(char phase, const char *phases)
{
    return phase != '\0' && strchr(phases, phase);
}

/* The JSON format nests slices only on a thread. Any other track becomes an async id. */
static void move_to_async_track(struct placed_event *placed, char phase)
{
    placed->is_async = true;
    placed->line.phase = phase;
    placed->line.id = placed->event.head.track_uuid;
    placed->line.id_kind = placed->owner.kind == OWNER_GLOBAL ? ID_UNSCOPED : ID_LOCAL;
}

static void place_instant(struct placed_event *placed, char phase)
{
    const struct event_head *head = &placed->event.head;
    enum owner_kind kind = placed->owner.kind;
    placed->role = ROLE_SINGLE;
    placed->line.phase = phase == 'R' ? 'R' : 'I';
    if (phase != 'R' && head->instant_scope == timeline_InstantScope_SCOPE_GLOBAL)
        kind = OWNER_GLOBAL;
    else if (phase != 'R' && head->instant_scope == timeline_InstantScope_SCOPE_PROCESS)
        kind = OWNER_PROCESS;
    else if (!placed->owner.is_own_track)
        move_to_async_track(placed, 'n');
    if (placed->is_async)
        return;
    placed->owner.kind = kind;
    placed->line.instant_scope = "gpt"[kind];
    if (kind == OWNER_GLOBAL)
        placed->line.pid = placed->line.tid = 0;
}

/* Ends are matched within a scope: Catapult's rule for it is kept, and the line states it. */
static void place_legacy_async(struct slicer *slicer, struct placed_event *placed, char phase)
{
    const struct span *parts = placed->event.parts;
    struct chrome_event *line = &placed->line;
    placed->is_async = placed->has_legacy_id = true;
    placed->role = is_one_of(phase, "bS")   ? ROLE_BEGIN
                   : is_one_of(phase, "eF") ? ROLE_END
                                            : ROLE_SINGLE;
    line->id = placed->event.head.id;
    line->id_kind = placed->event.head.id_kind == ID_LOCAL ? ID_LOCAL : ID_UNSCOPED;
    line->id_scope = parts[is_one_of(phase, "STpF") ? PART_NAME : PART_CATEGORY];
    if (parts[PART_ID_SCOPE].size > 0) {
        struct buffer *scope = &slicer->scratch;
        scope->size = 0;
        buffer_append(scope, parts[PART_CATEGORY].data, parts[PART_CATEGORY].size);
        buffer_append_text(scope, ":");
        buffer_append(scope, parts[PART_ID_SCOPE].data, parts[PART_ID_SCOPE].size);
        line->id_scope = buffer_span(scope);
    }
    if (placed->event.head.id_kind == ID_NONE)
        placed->role = ROLE_NONE;
}

/* A thread's counters get an id, or those of one name in a process would be drawn as one. */
static void place_counter(struct slicer *slicer, struct placed_event *placed)
{
    const struct event_head *head = &placed->event.head;
    const struct tracks *tracks = &slicer->recording->track.tracks;
    const struct track *track =
        tracks_find(tracks, (struct track_key){head->track_uuid, head->trace});
    struct chrome_event *line = &placed->line;
    slicer->scratch.size = 0;
    json_real(&(struct json){.out = &slicer->scratch, .depth = 1}, "value", head->counter_value);
    placed->role = isfinite(head->counter_value) ? ROLE_OTHER : ROLE_NONE;
    line->phase = 'C';
    line->name = string_pool_span(&tracks->names, track->name);
    if (line->category.size == 0)
        line->category = string_pool_span(&tracks->names, track->category);
    line->arguments[0] = buffer_span(&slicer->scratch);
    line->thread_ns = line->instructions = 0;
    line->id = head->track_uuid;
    line->id_kind =
        placed->owner.kind == OWNER_THREAD || line->name.size == 0 ? ID_UNSCOPED : ID_NONE;
    if (placed->owner.kind != OWNER_THREAD)
        line->tid = line->pid = placed->owner.pid;
}

/* JSON has no form for a track's state, so a change of it is an instant. */
static char phase_of(const struct event_head *head)
{
    static const char phases[] = {[timeline_TrackEventType_TYPE_SLICE_BEGIN] = 'B',
                                  [timeline_TrackEventType_TYPE_SLICE_END] = 'E',
                                  [timeline_TrackEventType_TYPE_INSTANT] = 'i',
                                  [timeline_TrackEventType_TYPE_STATE] = 'i'};
    if (head->phase != 0)
        return (char)head->phase;
    return phases[head->type];
}

static void place_by_phase(struct slicer *slicer, struct placed_event *placed, char phase)
{
    const struct event_head *head = &placed->event.head;
    struct chrome_event *line = &placed->line;
    line->phase = phase;
    if (is_one_of(phase, "BE")) {
        placed->role = phase == 'B' ? ROLE_BEGIN : ROLE_END;
        if (placed->owner.kind != OWNER_THREAD || !placed->owner.is_own_track)
            move_to_async_track(placed, phase == 'B' ? 'b' : 'e');
    } else if (is_one_of(phase, "iIR")) {
        place_instant(placed, phase);
    } else if (is_one_of(phase, "benSTpF")) {
        place_legacy_async(slicer, placed, phase);
    } else if (phase != '\0') {
        placed->role = phase == 'X' ? ROLE_SINGLE : ROLE_OTHER;
        line->has_duration = head->has_duration || phase == 'X';
        line->duration_ns = head->duration_ns;
        line->thread_duration_ns = head->thread_duration_ns;
        line->instruction_delta = head->instruction_delta;
        line->id = head->id;
        line->id_kind = head->id_kind;
        if (head->id_kind != ID_NONE)
            line->id_scope = placed->event.parts[PART_ID_SCOPE];
        line->binds_to_enclosing = phase == 'f' && head->binds_to_enclosing;
        line->uses_async_times = head->uses_async_times;
        /* Catapult refuses an object's snapshot without this argument. */
        if (phase == 'O' && line->arguments[0].size == 0)
            line->arguments[0] = span_of_text("\"snapshot\":{}");
    }
}

/* What it gives is valid until the next call. */
static void place_event(struct slicer *slicer, uint64_t ns, struct span record,
                        struct placed_event *placed)
{
    *placed = (struct placed_event){.event = track_event_of(record), .role = ROLE_NONE};
    const struct event_head *head = &placed->event.head;
    struct track_owner *owner = &placed->owner;
    *owner = head->is_on_thread_track
                 ? (struct track_owner){OWNER_THREAD, true, head->pid, head->tid}
                 : tracks_owner(&slicer->recording->track.tracks,
                                (struct track_key){head->track_uuid, head->trace});
    struct chrome_event *line = &placed->line;
    *line = (struct chrome_event){
        .ns = (int64_t)ns,
        .pid = owner->pid,
        .tid = owner->kind == OWNER_THREAD ? owner->tid : owner->pid,
        .category = placed->event.parts[PART_CATEGORY],
        .name = placed->event.parts[PART_NAME],
        .arguments = {placed->event.parts[PART_ARGUMENTS]},
        .thread_ns = head->thread_ns,
        .instructions = head->instructions,
    };
    /* On a track that is no thread's, an event keeps the thread that wrote it. */
    if (head->has_thread && (owner->kind == OWNER_GLOBAL ||
                             (owner->kind == OWNER_PROCESS && owner->pid == head->pid))) {
        line->pid = head->pid;
        line->tid = head->tid;
    }

    if (head->type == timeline_TrackEventType_TYPE_COUNTER)
        place_counter(slicer, placed);
    else
        place_by_phase(slicer, placed, phase_of(head));
    if (placed->is_async ? !head->uses_async_times : owner->kind != OWNER_THREAD)
        line->thread_ns = line->instructions = 0;
    line->uses_async_times |= placed->is_async && (line->thread_ns > 0 || line->instructions > 0);
}

static bool add_line(struct slicer *slicer, uint64_t place, const struct chrome_event *event)
{
    slicer->line.size = 0;
    chrome_event_append(&slicer->line, event);
    return !slicer->line.failed && !slicer->scratch.failed &&
           sorter_add(slicer->lines, place, buffer_span(&slicer->line));
}

/* Viewers can bind an arrow only to a slice of a thread. */
static bool add_flow_steps(struct slicer *slicer, const struct placed_event *slice, uint64_t place,
                           struct span links)
{
    return slice->owner.kind != OWNER_THREAD || slice->has_legacy_id ||
           flows_add_steps(&slicer->flow_steps, links, &slice->line, place + 1,
                           slice->event.head.trace);
}

/* Async ids come and go, so the table is now and then built again without the empty stacks. */
static bool drop_empty_stacks(struct slicer *slicer)
{
    struct table kept = TABLE_OF(struct slice_stack);
    for (size_t i = 0; i < slicer->stacks.count; i++) {
        const struct slice_stack *stack = table_at(&slicer->stacks, i);
        struct slice_stack *copy = stack->top ? table_intern(&kept, &stack->key, NULL) : NULL;
        if (copy)
            copy->top = stack->top;
        else if (stack->top) {
            table_free(&kept);
            return false;
        }
    }
    table_free(&slicer->stacks);
    slicer->stacks = kept;
    slicer->stacks_limit = 2 * kept.count + 1024;
    return true;
}

static struct slice_stack *find_stack(struct slicer *slicer, const struct placed_event *placed)
{
    if (slicer->stacks.count >= slicer->stacks_limit && !drop_empty_stacks(slicer))
        return NULL;
    const struct chrome_event *line = &placed->line;
    struct digest scope = digest_of(line->id_scope.data, line->id_scope.size);
    bool is_by_pid = !placed->is_async || (placed->has_legacy_id && line->id_kind == ID_LOCAL);
    uint64_t identity[] = {
        placed->event.head.trace,
        placed->has_legacy_id ? 2 : placed->is_async,
        is_by_pid ? (uint32_t)line->pid : UINT64_MAX,
        placed->is_async ? line->id : (uint32_t)line->tid,
        scope.low,
        scope.high,
    };
    struct digest key = digest_of(identity, sizeof identity);
    return table_intern(&slicer->stacks, &key, NULL);
}

static bool begin_slice(struct slice_stack *stack, struct sorted_record record, uint64_t place)
{
    struct open_slice *slice = malloc(sizeof *slice + record.bytes.size);
    if (!slice)
        return false;
    *slice = (struct open_slice){stack->top, record.key, place, record.bytes.size};
    memcpy(slice->record, record.bytes.data, record.bytes.size);
    stack->top = slice;
    return true;
}

/* An end that has a category or a name ends the innermost slice that has the same. */
static struct open_slice *take_beginning(struct slice_stack *stack, const struct track_event *end)
{
    struct span category = end->parts[PART_CATEGORY], name = end->parts[PART_NAME];
    struct open_slice **link = &stack->top;
    for (unsigned depth = 0; *link && depth < MAX_MATCH_DEPTH; depth++, link = &(*link)->below) {
        struct open_slice *slice = *link;
        struct track_event begin = track_event_of((struct span){slice->record, slice->size});
        if ((category.size == 0 || span_equals(category, begin.parts[PART_CATEGORY])) &&
            (name.size == 0 || begin.parts[PART_NAME].size == 0 ||
             span_equals(name, begin.parts[PART_NAME]))) {
            *link = slice->below;
            return slice;
        }
    }
    return NULL;
}

static int64_t rise(int64_t from, int64_t to)
{
    return from > 0 && to > 0 ? to - from : 0;
}

static bool end_slice(struct slicer *slicer, const struct open_slice *slice,
                      const struct placed_event *end, uint64_t end_place)
{
    struct placed_event begin;
    place_event(slicer, slice->ns, (struct span){slice->record, slice->size}, &begin);
    struct chrome_event *line = &begin.line;
    line->arguments[1] = end->event.parts[PART_ARGUMENTS];
    if (!add_flow_steps(slicer, &begin, slice->place, end->event.parts[PART_FLOWS]))
        return false;
    if (!begin.is_async) {
        line->phase = 'X';
        line->has_duration = true;
        line->duration_ns = end->line.ns - line->ns;
        line->thread_duration_ns = rise(line->thread_ns, end->line.thread_ns);
        line->instruction_delta = rise(line->instructions, end->line.instructions);
        return add_line(slicer, slice->place, line);
    }
    if (!add_line(slicer, slice->place, line))
        return false;
    line->phase = line->phase == 'S' ? 'F' : 'e';
    line->ns = end->line.ns;
    line->arguments[0] = line->arguments[1] = (struct span){0};
    line->thread_ns = end->line.thread_ns;
    line->instructions = end->line.instructions;
    return add_line(slicer, end_place, line);
}

static bool add_event(struct slicer *slicer, struct sorted_record record, uint64_t at)
{
    struct omissions *omissions = &slicer->recording->omissions;
    struct placed_event placed;
    place_event(slicer, record.key, record.bytes, &placed);
    if (placed.role == ROLE_NONE)
        return omit(omissions, OMITTED_MALFORMED_TRACK_EVENT);
    if ((placed.role == ROLE_BEGIN || placed.role == ROLE_SINGLE) &&
        !add_flow_steps(slicer, &placed, at, placed.event.parts[PART_FLOWS]))
        return false;
    if (placed.role != ROLE_BEGIN && placed.role != ROLE_END)
        return add_line(slicer, at, &placed.line);

    struct slice_stack *stack = find_stack(slicer, &placed);
    if (!stack || placed.role == ROLE_BEGIN)
        return stack && begin_slice(stack, record, at);
    struct open_slice *slice = take_beginning(stack, &placed.event);
    bool ok =
        slice ? end_slice(slicer, slice, &placed, at) : omit(omissions, OMITTED_UNMATCHED_END);
    free(slice);
    return ok;
}

/* Frees the slices that never ended, and adds their lines if `ok`. */
static bool close_stacks(struct slicer *slicer, bool ok)
{
    for (size_t i = 0; i < slicer->stacks.count; i++) {
        struct slice_stack *stack = table_at(&slicer->stacks, i);
        for (struct open_slice *slice; (slice = stack->top); free(slice)) {
            stack->top = slice->below;
            struct placed_event placed;
            place_event(slicer, slice->ns, (struct span){slice->record, slice->size}, &placed);
            ok = ok && add_line(slicer, slice->place, &placed.line);
        }
    }
    table_free(&slicer->stacks);
    return ok;
}

bool slices_add_lines(struct recording *recording, struct sorter *lines)
{
    struct sorter *events = &recording->track.events;
    struct slicer slicer = {recording, lines, .stacks = TABLE_OF(struct slice_stack)};
    sorter_init(&slicer.flow_steps, recording->sort_bytes / FLOW_SORT_SHARE + 1,
                recording->job->workers, recording->error);
    bool ok = sorter_rewind(events);
    /* Each event has two places among the lines: its own, and one for its arrows. */
    struct sorted_record record;
    for (uint64_t place = 0; ok && sorter_next(events, &record); place += 2)
        ok = add_event(&slicer, record, place);
    ok = close_stacks(&slicer, ok && !events->failed);
    sorter_free(events);
    ok = ok && flows_add_arrows(&slicer.flow_steps, lines);
    sorter_free(&slicer.flow_steps);
    buffer_free(&slicer.line);
    buffer_free(&slicer.scratch);
    return ok;
}
