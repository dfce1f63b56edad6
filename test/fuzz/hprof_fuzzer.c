/* An HPROF file is read, asked everything, written and read again. */
#include <stdlib.h>

#include "analysis/root_paths.h"
#include "support/java_fixture.h"

enum {
    MOST_WRITTEN_BYTES = 4 << 20
};

static void require(bool condition)
{
    if (!condition)
        abort();
}

static void ask_for_paths(struct java_heap *heap)
{
    uint32_t *one_set = allocate_zeroed(heap->graph.types.count, sizeof *one_set);
    struct root_paths paths = {0};
    struct buffer text = {0};
    require(root_paths_of_types(&paths, heap, one_set, 0));
    for (size_t i = 0; i < paths.paths.count; i++)
        root_path_append(&text, &paths.paths.items[i]);
    struct profile profile = {.trace = heap->trace};
    require(java_heap_add_dominator_tree(heap, &profile, &(struct error){0}));
    profile_free(&profile);
    buffer_free(&text);
    root_paths_free(&paths);
    free(one_set);
}

static uint64_t reachable_bytes(const struct java_heap *heap)
{
    return heap->dominators.bytes_before[heap->dominators.count];
}

static void write_and_read_back(const struct java_heap *heap)
{
    uint64_t bytes = 0;
    for (uint32_t i = 0; i < heap->graph.objects.count; i++)
        bytes = java_add_sizes(bytes, java_shallow_size(&heap->graph, i));
    struct buffer file = {0};
    if (bytes <= MOST_WRITTEN_BYTES && java_fixture_write_hprof(&file, heap, &(struct error){0})) {
        struct loaded_heap again;
        loaded_heap_read(&again, buffer_span(&file));
        require(again.ok && java_heap_find_dominators(&again.heap));
        require(again.heap.dominators.count == heap->dominators.count);
        require(reachable_bytes(&again.heap) == reachable_bytes(heap));
        loaded_heap_free(&again);
    }
    buffer_free(&file);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct loaded_heap loaded;
    loaded_heap_read(&loaded, (struct span){data, size});
    enum t2p_status status = loaded.converter->error.status;
    require(status == T2P_OK || status == T2P_ERROR_BAD_INPUT || status == T2P_ERROR_LIMIT ||
            status == T2P_ERROR_NO_PROFILE);
    if (loaded.ok) {
        struct buffer text = {0};
        require(java_fixture_describe(&text, &loaded.heap));
        buffer_free(&text);
        ask_for_paths(&loaded.heap);
        write_and_read_back(&loaded.heap);
    }
    loaded_heap_free(&loaded);
    return 0;
}
