/* On disk, a record is two varints and its bytes: how far its key is above the one before, and its
 * size. */
#include "timeline/spill_file.h"

enum {
    WRITE_BYTES = 256 << 10,
    MAX_HEADER_BYTES = 2 * WIRE_MAX_VARINT_BYTES,
    MIN_WINDOW_BYTES = 2 << 10,
    MAX_WINDOW_BYTES = 64 << 10
};

struct spilled_run {
    uint64_t end;    /* in the file; it starts where the run before ends */
    uint64_t unread; /* the offset of what follows the window */
    struct cursor window;
    uint64_t next_size; /* of the record whose key is in the heap */
};

struct run_head {
    uint64_t key;
    size_t run;
};

void spill_file_free(struct spill_file *file)
{
    temporary_file_free(&file->disk);
    buffer_free(&file->unwritten);
    free(file->runs.items);
    free(file->windows);
    free(file->heap.items);
    buffer_free(&file->large_record);
    *file = (struct spill_file){0};
}

static bool write_out(struct spill_file *file, struct error *error)
{
    struct span bytes = buffer_span(&file->unwritten);
    file->unwritten.size = 0;
    return temporary_file_append(&file->disk, bytes, error);
}

bool spill_file_add(struct spill_file *file, struct sorted_record record, struct error *error)
{
    uint8_t *at =
        buffer_room(&file->unwritten, MAX_HEADER_BYTES + record.bytes.size + RECORD_SLACK);
    if (!at)
        return false;
    at = wire_put_varint(wire_put_varint(at, record.key - file->last_key), record.bytes.size);
    copy_record_bytes(at, record.bytes);
    file->unwritten.size = (size_t)(at - file->unwritten.data) + record.bytes.size;
    file->last_key = record.key;
    return file->unwritten.size < WRITE_BYTES || write_out(file, error);
}

bool spill_file_end_run(struct spill_file *file, struct error *error)
{
    file->last_key = 0;
    return write_out(file, error) &&
           array_append(&file->runs, (struct spilled_run){.end = file->disk.size});
}

static bool read_run(const struct spill_file *file, struct spilled_run *run, uint8_t *out,
                     size_t size, struct error *error)
{
    run->unread += size;
    return temporary_file_read(&file->disk, run->unread - size, out, size, error);
}

static bool slide_window(struct spill_file *file, size_t index, struct error *error)
{
    struct spilled_run *run = &file->runs.items[index];
    uint8_t *window = file->windows + index * file->window_size;
    size_t kept = cursor_left(&run->window);
    size_t added = file->window_size - kept;
    if (added > run->end - run->unread)
        added = (size_t)(run->end - run->unread);
    memmove(window, run->window.at, kept);
    run->window = (struct cursor){window, window + kept + added};
    return read_run(file, run, window + kept, added, error);
}

/* Moves `head` on to its run's next record, unless the run has ended. */
static inline bool read_header(struct spill_file *file, struct run_head *head, bool *has_ended,
                               struct error *error)
{
    struct spilled_run *run = &file->runs.items[head->run];
    if (cursor_left(&run->window) < MAX_HEADER_BYTES && !slide_window(file, head->run, error))
        return false;
    uint64_t rise = 0;
    *has_ended =
        !cursor_varint(&run->window, &rise) || !cursor_varint(&run->window, &run->next_size);
    head->key += rise;
    return true;
}

static inline bool comes_before(struct run_head a, struct run_head b)
{
    return (a.key < b.key) | ((a.key == b.key) & (a.run < b.run));
}

static inline void sift_down(struct run_head *heap, size_t count, size_t at, struct run_head head)
{
    for (size_t child; (child = 2 * at + 1) < count; at = child) {
        child += child + 1 < count && comes_before(heap[child + 1], heap[child]);
        if (!comes_before(heap[child], head))
            break;
        heap[at] = heap[child];
    }
    heap[at] = head;
}

bool spill_file_merge(struct spill_file *file, size_t memory_bytes, struct error *error)
{
    buffer_free(&file->unwritten);
    if (!file->windows) {
        size_t share = memory_bytes / file->runs.count;
        file->window_size = share < MIN_WINDOW_BYTES   ? MIN_WINDOW_BYTES
                            : share > MAX_WINDOW_BYTES ? MAX_WINDOW_BYTES
                                                       : share;
        file->windows = allocate_zeroed(file->runs.count, file->window_size + RECORD_SLACK);
        if (!file->windows)
            return false;
    }
    file->heap.count = 0;
    file->top_is_taken = false;
    for (size_t i = 0; i < file->runs.count; i++) {
        file->runs.items[i].unread = i > 0 ? file->runs.items[i - 1].end : 0;
        file->runs.items[i].window = (struct cursor){file->windows, file->windows};
        struct run_head head = {.run = i};
        bool is_empty;
        if (!read_header(file, &head, &is_empty, error) ||
            (!is_empty && !array_append(&file->heap, head)))
            return false;
    }
    for (size_t i = file->heap.count / 2; i-- > 0;)
        sift_down(file->heap.items, file->heap.count, i, file->heap.items[i]);
    return true;
}

static bool read_large_record(struct spill_file *file, struct spilled_run *run, struct span *bytes,
                              struct error *error)
{
    size_t held = cursor_left(&run->window);
    uint8_t *record = buffer_room(&file->large_record, bytes->size + RECORD_SLACK);
    if (!record)
        return false;
    memcpy(record, run->window.at, held);
    run->window.at = run->window.end;
    bytes->data = record;
    return read_run(file, run, record + held, bytes->size - held, error);
}

bool spill_file_next(struct spill_file *file, struct sorted_record *record, struct error *error)
{
    struct run_head *heap = file->heap.items;
    if (file->top_is_taken) {
        struct run_head head = heap[0];
        bool has_ended;
        if (!read_header(file, &head, &has_ended, error))
            return false;
        if (has_ended)
            head = heap[--file->heap.count];
        sift_down(heap, file->heap.count, 0, head);
    }
    file->top_is_taken = file->heap.count > 0;
    if (!file->top_is_taken) {
        *record = (struct sorted_record){0};
        return true;
    }
    struct spilled_run *run = &file->runs.items[heap[0].run];
    *record = (struct sorted_record){heap[0].key, {NULL, (size_t)run->next_size}};
    if (record->bytes.size > cursor_left(&run->window)) {
        if (record->bytes.size > file->window_size)
            return read_large_record(file, run, &record->bytes, error);
        if (!slide_window(file, heap[0].run, error))
            return false;
    }
    record->bytes.data = run->window.at;
    run->window.at += record->bytes.size;
    return true;
}
