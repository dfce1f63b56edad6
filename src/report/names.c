#include "report/names.h"

#include <inttypes.h>

#include "analysis/short_names.h"
#include "report/labels.h"

/* Strings, in the order that readIndex of page/data.js takes them. */
struct page_site {
    uint32_t texts[6];
};

struct page_thread {
    uint32_t key; /* in the trace */
    uint32_t process, pid;
    uint32_t process_frame, thread_frame;
};

enum frame_column {
    COLUMN_NAME,
    COLUMN_LABEL,
    COLUMN_BARE,
    COLUMN_TAIL,
    COLUMN_LIBRARY,
    COLUMN_FILE,
    COLUMN_LINE,
    COLUMN_FLAGS,
    COLUMN_FUNCTION,
    COLUMN_COUNT
};

bool names_init(struct names *names, struct sites *const sites[SIDE_COUNT])
{
    *names = (struct names){.sites = TABLE_OF_KEYS(struct page_site),
                            .threads = TABLE_OF(struct page_thread)};
    uint32_t folded;
    return frames_init(&names->frames, sites[1] != NULL) &&
           frame_cache_init(&names->caches[0], &names->frames, sites[0]) &&
           (!sites[1] || frame_cache_init(&names->caches[1], &names->frames, sites[1])) &&
           names_number_frame(names, FOLDED_FRAME, &folded);
}

void names_free(struct names *names)
{
    frames_free(&names->frames);
    for (enum side side = BEFORE; side < SIDE_COUNT; side++)
        frame_cache_free(&names->caches[side]);
    string_pool_free(&names->strings);
    free(names->number_of_frame.items);
    free(names->shown_frames.items);
    table_free(&names->sites);
    table_free(&names->threads);
    buffer_free(&names->scratch);
}

bool names_number_frame(struct names *names, uint32_t frame, uint32_t *number)
{
    if (!array_extend_to(&names->number_of_frame, names->frames.table.count))
        return false;
    uint32_t *known = &names->number_of_frame.items[frame];
    if (*known == 0) {
        if (!array_append(&names->shown_frames, frame))
            return false;
        *known = (uint32_t)names->shown_frames.count;
    }
    *number = *known - 1;
    return true;
}

static bool add_string(struct names *names, const char *text, uint32_t *index)
{
    *index = string_pool_intern(&names->strings, span_of_text(text));
    return *index != NO_INDEX;
}

bool names_add_scratch(struct names *names, uint32_t *index)
{
    bool ok = add_string(names, buffer_text(&names->scratch), index) && !names->scratch.failed;
    names->scratch.size = 0;
    return ok;
}

bool names_number_site(struct names *names, const struct site_names *site, uint32_t *number)
{
    struct buffer *scratch = &names->scratch;
    struct page_site key;
    site_append(scratch, &(struct site_names){site->function, site->library, "", "", "",
                                              .offset = site->offset});
    if (!names_add_scratch(names, &key.texts[0]))
        return false;
    short_function_append(scratch, string_pool_text(&names->strings, key.texts[0]));
    if (!names_add_scratch(names, &key.texts[1]))
        return false;
    buffer_append_text(scratch, site->file);
    if (site->file[0] && site->line > 0)
        buffer_printf(scratch, ":%" PRIu32, site->line);
    return names_add_scratch(names, &key.texts[2]) &&
           add_string(names, site->library, &key.texts[3]) &&
           add_string(names, site->via, &key.texts[4]) &&
           add_string(names, site->app_frame, &key.texts[5]) &&
           table_intern_index(&names->sites, &key, number, NULL);
}

bool names_number_thread(struct names *names, uint32_t thread, uint32_t *number)
{
    struct frame_cache *cache = &names->caches[0];
    const struct trace *trace = cache->sites->trace;
    bool is_new;
    if (!table_intern_index(&names->threads, &thread, number, &is_new))
        return false;
    if (!is_new)
        return true;
    struct page_thread *row = table_at(&names->threads, *number);
    row->process = trace->threads.items[thread].row.process;
    row->pid = trace->processes.items[row->process].row.pid;
    return frame_of_process(cache, thread, &row->process_frame) &&
           frame_of_thread(cache, thread, &row->thread_frame);
}

/* Fills the three shorter forms of a name. */
static bool add_labels(struct names *names, const char *name, bool is_group, uint32_t *columns)
{
    if (is_group)
        return add_string(names, label_of_process(name), &columns[COLUMN_LABEL]) &&
               add_string(names, label_of_process(name), &columns[COLUMN_BARE]) &&
               add_string(names, label_of_process(name), &columns[COLUMN_TAIL]);
    short_function_append(&names->scratch, name);
    if (!names_add_scratch(names, &columns[COLUMN_LABEL]))
        return false;
    size_t tail_at = label_append_function(&names->scratch, name);
    return names_add_scratch(names, &columns[COLUMN_BARE]) &&
           add_string(names, string_pool_text(&names->strings, columns[COLUMN_BARE]) + tail_at,
                      &columns[COLUMN_TAIL]);
}

struct frame_row {
    uint32_t columns[COLUMN_COUNT];
};

typedef ARRAY(struct frame_row) frame_rows;

/* `row_of_name` holds 1 plus the first row that had a name, since many lines share one. */
static bool add_frame_row(struct names *names, frame_rows *rows, uint32_t *row_of_name)
{
    const struct frames *frames = &names->frames;
    const struct report_frame *frame = frames_at(frames, names->shown_frames.items[rows->count]);
    const char *name = frames_text(frames, frame->key.name);
    uint32_t *namesake = &row_of_name[frame->key.name];
    struct frame_row row = *namesake > 0 ? rows->items[*namesake - 1] : (struct frame_row){{0}};
    if (*namesake == 0 && !(add_string(names, name, &row.columns[COLUMN_NAME]) &&
                            add_labels(names, name, frame->key.flags & FRAME_GROUP, row.columns)))
        return false;
    *namesake = (uint32_t)rows->count + 1;
    row.columns[COLUMN_LINE] = frame->key.line;
    row.columns[COLUMN_FLAGS] = frame->key.flags;
    return add_string(names, frames_text(frames, frame->library), &row.columns[COLUMN_LIBRARY]) &&
           add_string(names, frames_text(frames, frame->key.file), &row.columns[COLUMN_FILE]) &&
           names_number_frame(names, frame->function, &row.columns[COLUMN_FUNCTION]) &&
           array_append(rows, row);
}

static bool write_frames(struct names *names, struct json *json)
{
    static const char *const keys[COLUMN_COUNT] = {"name", "label", "bare",  "tail", "library",
                                                   "file", "line",  "flags", "func"};
    frame_rows rows = {0};
    uint32_t *row_of_name =
        allocate_zeroed(string_pool_count(&names->frames.text), sizeof *row_of_name);
    bool ok = row_of_name != NULL;
    /* A row can mention its function, which lengthens the list. */
    while (ok && rows.count < names->shown_frames.count)
        ok = add_frame_row(names, &rows, row_of_name);
    json_begin_object(json, "frames");
    for (enum frame_column column = 0; column < COLUMN_COUNT; column++) {
        json_begin_array(json, keys[column]);
        for (size_t i = 0; i < rows.count; i++)
            json_integer(json, NULL, rows.items[i].columns[column]);
        json_end_array(json);
    }
    json_end_object(json);
    free(rows.items);
    free(row_of_name);
    return ok;
}

static void write_sites(const struct names *names, struct json *json)
{
    json_begin_array(json, "sites");
    for (size_t i = 0; i < names->sites.count; i++) {
        const struct page_site *site = table_at(&names->sites, i);
        json_begin_array(json, NULL);
        for (size_t text = 0; text < COUNT_OF(site->texts); text++)
            json_integer(json, NULL, site->texts[text]);
        json_end_array(json);
    }
    json_end_array(json);
}

static const char *label_of_owner(const struct frames *frames, uint32_t frame)
{
    return frame == NO_INDEX
               ? ""
               : label_of_process(frames_text(frames, frames_at(frames, frame)->key.name));
}

static void write_threads(const struct names *names, struct json *json)
{
    json_begin_array(json, "threads");
    for (size_t i = 0; i < names->threads.count; i++) {
        const struct page_thread *thread = table_at(&names->threads, i);
        json_begin_object(json, NULL);
        json_integer(json, "process", thread->process);
        json_integer(json, "pid", thread->pid);
        json_text(json, "processLabel", label_of_owner(&names->frames, thread->process_frame));
        json_text(json, "label", label_of_owner(&names->frames, thread->thread_frame));
        json_end_object(json);
    }
    json_end_array(json);
}

bool names_write(struct names *names, struct json *json)
{
    bool ok = write_frames(names, json);
    write_sites(names, json);
    write_threads(names, json);
    json_begin_array(json, "strings");
    for (uint32_t i = 0; i < string_pool_count(&names->strings); i++)
        json_span(json, NULL, string_pool_span(&names->strings, i));
    json_end_array(json);
    return ok;
}
