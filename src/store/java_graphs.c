#include "store/java_graphs.h"

void java_graph_rows_free(struct java_graph_rows *rows)
{
    free(rows->classes.items);
    free(rows->fields.items);
    *rows = (struct java_graph_rows){0};
}

/* A graph is a series of arrays. Each is a chunk with its count, and then chunks of its bytes. */
struct saver {
    struct store *store;
    uint32_t key;
    struct error *error;
};

static bool save_bytes(const struct saver *saver, const void *data, size_t size)
{
    enum {
        /* Above the store's batches, so that a chunk is not copied on its way. */
        CHUNK_BYTES = 640 * 1024
    };
    struct span left = {data, size};
    for (size_t step; left.size > 0; left = span_after(left, step)) {
        step = left.size < CHUNK_BYTES ? left.size : CHUNK_BYTES;
        if (!store_insert(saver->store, STORE_JAVA_GRAPHS,
                          &(struct chunk){saver->key, {left.data, step}}, saver->error))
            return false;
    }
    return true;
}

static bool save_items(const struct saver *saver, const void *items, size_t count, size_t item_size)
{
    return save_bytes(saver, &count, sizeof count) && save_bytes(saver, items, count * item_size);
}

#define SAVE_ARRAY(saver, array) \
    save_items(saver, (array).items, (array).count, sizeof *(array).items)

static bool save_sizes(const struct saver *saver, const struct table *sizes)
{
    return save_items(saver, sizes->records, sizes->count, sizes->record_size);
}

bool java_graph_save(struct store *store, uint32_t key, const struct java_graph *graph,
                     const struct java_graph_rows *rows, struct error *error)
{
    struct saver saver = {store, key, error};
    return save_bytes(&saver, &rows->is_incomplete, sizeof rows->is_incomplete) &&
           SAVE_ARRAY(&saver, rows->classes) && SAVE_ARRAY(&saver, rows->fields) &&
           SAVE_ARRAY(&saver, graph->types) && SAVE_ARRAY(&saver, graph->objects) &&
           SAVE_ARRAY(&saver, graph->ids) && SAVE_ARRAY(&saver, graph->references) &&
           SAVE_ARRAY(&saver, graph->field_lists) && SAVE_ARRAY(&saver, graph->roots) &&
           save_sizes(&saver, &graph->large_sizes) && save_sizes(&saver, &graph->registry_sizes) &&
           save_sizes(&saver, &graph->native_sizes);
}

static bool load_bytes(struct scan *scan, void *data, size_t size)
{
    struct chunk chunk;
    for (size_t at = 0; at < size; at += chunk.records.size) {
        if (!scan_next(scan, &chunk) || chunk.records.size > size - at)
            return false;
        memcpy((uint8_t *)data + at, chunk.records.data, chunk.records.size);
    }
    return true;
}

#define LOAD_ARRAY(scan, array, size)                                           \
    (load_bytes(scan, size, sizeof *(size)) && array_reserve(array, *(size)) && \
     load_bytes(scan, (array)->items, *(size) * sizeof *(array)->items) &&      \
     ((array)->count = *(size), true))

static bool load_sizes(struct scan *scan, struct table *sizes)
{
    ARRAY(struct java_size) saved = {0};
    size_t size;
    bool ok = LOAD_ARRAY(scan, &saved, &size);
    for (size_t i = 0; ok && i < saved.count; i++)
        ok = java_set_size_in(sizes, saved.items[i].key, saved.items[i].bytes);
    free(saved.items);
    return ok;
}

static bool load_arrays(struct scan *scan, struct java_graph *graph, struct java_graph_rows *rows)
{
    size_t size;
    return LOAD_ARRAY(scan, &rows->classes, &size) && LOAD_ARRAY(scan, &rows->fields, &size) &&
           array_extend_to(&graph->fields, rows->fields.count) &&
           LOAD_ARRAY(scan, &graph->types, &size) && LOAD_ARRAY(scan, &graph->objects, &size) &&
           LOAD_ARRAY(scan, &graph->ids, &size) && LOAD_ARRAY(scan, &graph->references, &size) &&
           LOAD_ARRAY(scan, &graph->field_lists, &size) && LOAD_ARRAY(scan, &graph->roots, &size) &&
           load_sizes(scan, &graph->large_sizes) && load_sizes(scan, &graph->registry_sizes) &&
           load_sizes(scan, &graph->native_sizes);
}

bool java_graph_load(struct store *store, uint32_t key, struct java_graph *graph,
                     struct java_graph_rows *rows, struct error *error)
{
    struct scan scan = store_scan_key(store, STORE_JAVA_GRAPHS, key, error);
    bool is_saved = load_bytes(&scan, &rows->is_incomplete, sizeof rows->is_incomplete);
    bool ok = !is_saved || load_arrays(&scan, graph, rows);
    for (size_t i = 0; i < graph->types.count; i++)
        graph->types.items[i].name = graph->types.items[i].location = NULL;
    return scan_end(&scan) && ok;
}
