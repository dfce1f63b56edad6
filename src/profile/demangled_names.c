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

/* Frames of one function mostly share its name's address, which is quicker to look up than text. */
struct known_name {
    const char *key;
    uint32_t name;
};

static bool add_linkage_name(struct demangled_names *names, struct dictionary *dictionary,
                             struct table *known_names, const char *text)
{
    bool added;
    struct known_name *known = table_intern(known_names, &text, &added);
    return known && (!added || dictionary_add_text(dictionary, text, &known->name)) &&
           array_append(&names->linkage_names, known->name);
}

static bool add_linkage_names(struct demangled_names *names, struct dictionary *dictionary,
                              const struct frame_table *frames)
{
    struct table known = TABLE_OF(struct known_name);
    bool ok = true;
    for (size_t i = 0; ok && i < frames->frames.count; i++) {
        const struct named_frame *frame = &frames->frames.items[i];
        ok =
            array_append(&names->first_names, (uint32_t)names->linkage_names.count) &&
            (frame->line_count > 0 || add_linkage_name(names, dictionary, &known, frame->row.name));
        for (uint32_t line = 0; ok && line < frame->line_count; line++)
            ok = add_linkage_name(names, dictionary, &known, frame->lines[line].function);
    }
    table_free(&known);
    return ok;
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
