#include "profile/demangled_names.h"

#include "symbols/demangle.h"

enum {
    BATCH_NAMES = 512
};

struct demangling {
    const struct dictionary *dictionary;
    size_t name_count;
    struct buffer *batches; /* each holds its results, with a NUL after each */
};

static bool add_linkage_names(struct dictionary *dictionary, const struct frame_table *frames)
{
    uint32_t unused;
    for (size_t i = 0; i < frames->frames.count; i++) {
        const struct named_frame *frame = &frames->frames.items[i];
        if (frame->line_count == 0 && !dictionary_add_text(dictionary, frame->row.name, &unused))
            return false;
        for (uint32_t line = 0; line < frame->line_count; line++) {
            if (!dictionary_add_text(dictionary, frame->lines[line].function, &unused))
                return false;
        }
    }
    return true;
}

static bool demangle_batch(void *context, size_t batch, unsigned lane, struct error *error)
{
    (void)lane, (void)error;
    const struct demangling *work = context;
    struct buffer out = {0};
    for (size_t i = batch * BATCH_NAMES; i < work->name_count && i / BATCH_NAMES == batch; i++) {
        demangle_append(&out, dictionary_text(work->dictionary, (uint32_t)i));
        buffer_append(&out, "", 1);
    }
    work->batches[batch] = out;
    return !out.failed;
}

bool demangled_names_build(struct demangled_names *names, struct dictionary *dictionary,
                           const struct frame_table *frames, struct workers *workers,
                           struct error *error)
{
    if (!add_linkage_names(dictionary, frames))
        return false;
    struct demangling work = {dictionary, string_pool_count(&dictionary->strings), NULL};
    size_t batch_count = (work.name_count + BATCH_NAMES - 1) / BATCH_NAMES;
    work.batches = allocate_zeroed(batch_count, sizeof *work.batches);
    if (!work.batches)
        return false;
    names->items = allocate_zeroed(work.name_count, sizeof *names->items);
    bool ok = names->items && workers_run(workers, batch_count, demangle_batch, &work, error);

    for (size_t batch = 0, name = 0; batch < batch_count; batch++) {
        const char *results = (const char *)work.batches[batch].data;
        for (size_t at = 0; ok && at < work.batches[batch].size; at += strlen(results + at) + 1)
            ok = dictionary_add_text(dictionary, results + at, &names->items[name++]);
        buffer_free(&work.batches[batch]);
    }
    free(work.batches);
    return ok;
}
