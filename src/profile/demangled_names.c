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

static bool add_linkage_name(struct demangled_names *names, struct dictionary *dictionary,
                             const char *text)
{
    uint32_t name;
    return dictionary_add_text(dictionary, text, &name) &&
           array_append(&names->linkage_names, name);
}

static bool add_linkage_names(struct demangled_names *names, struct dictionary *dictionary,
                              const struct frame_table *frames)
{
    for (size_t i = 0; i < frames->frames.count; i++) {
        const struct named_frame *frame = &frames->frames.items[i];
        if (!array_append(&names->first_names, (uint32_t)names->linkage_names.count) ||
            (frame->line_count == 0 && !add_linkage_name(names, dictionary, frame->row.name)))
            return false;
        for (uint32_t line = 0; line < frame->line_count; line++) {
            if (!add_linkage_name(names, dictionary, frame->lines[line].function))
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
    if (!add_linkage_names(names, dictionary, frames))
        return false;
    struct demangling work = {dictionary, string_pool_count(&dictionary->strings), NULL};
    size_t batch_count = (work.name_count + BATCH_NAMES - 1) / BATCH_NAMES;
    work.batches = allocate_zeroed(batch_count, sizeof *work.batches);
    if (!work.batches)
        return false;
    names->plain_names = allocate_zeroed(work.name_count, sizeof *names->plain_names);
    bool ok = names->plain_names && workers_run(workers, batch_count, demangle_batch, &work, error);

    for (size_t batch = 0, name = 0; batch < batch_count; batch++) {
        const char *results = (const char *)work.batches[batch].data;
        for (size_t at = 0; ok && at < work.batches[batch].size; at += strlen(results + at) + 1)
            ok = dictionary_add_text(dictionary, results + at, &names->plain_names[name++]);
        buffer_free(&work.batches[batch]);
    }
    free(work.batches);
    return ok;
}

void demangled_names_free(struct demangled_names *names)
{
    free(names->linkage_names.items);
    free(names->first_names.items);
    free(names->plain_names);
}
