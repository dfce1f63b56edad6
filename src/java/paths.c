#include "java/paths.h"

/* A reference that has to wait until all stronger paths are known. */
struct loose_reference {
    uint32_t target;
    struct java_step step;
};

struct search {
    const struct java_graph *graph;
    struct java_paths *paths;
    uint32_t *queue;
    size_t head, tail;
    ARRAY(struct loose_reference) waiting[JAVA_HELD_STRONGLY + 1];
    uint32_t finalizer_type; /* NO_INDEX once its references wait no longer */
};

static void reach(struct search *search, uint32_t object, struct java_step step,
                  enum java_strength strength)
{
    if (search->paths->strengths[object] != JAVA_UNREACHABLE)
        return;
    search->paths->strengths[object] = (uint8_t)strength;
    search->paths->steps[object] = step;
    search->queue[search->tail++] = object;
}

static uint32_t find_finalizer_type(const struct java_graph *graph)
{
    for (uint32_t type = 0; type < graph->types.count; type++) {
        if (strcmp(graph->types.items[type].name, "java.lang.ref.Finalizer") == 0)
            return type;
    }
    return NO_INDEX;
}

static bool is_referent(const struct java_graph *graph, struct java_step step)
{
    uint32_t field = java_field_at(graph, step.holder, step.position);
    return field != NO_INDEX && strcmp(graph->fields.items[field].name, "referent") == 0;
}

static bool spread(struct search *search, enum java_strength strength)
{
    enum {
        OBJECT_AHEAD = 32,
        REFERENCES_AHEAD = 16
    };
    const struct java_graph *graph = search->graph;
    for (; search->head < search->tail; search->head++) {
        const uint32_t *next = &search->queue[search->head];
        if (search->tail - search->head > OBJECT_AHEAD) {
            __builtin_prefetch(&graph->objects.items[next[OBJECT_AHEAD]]);
            __builtin_prefetch(java_references(graph, next[REFERENCES_AHEAD]));
        }
        const uint32_t *references = java_references(graph, *next);
        bool is_finalizer = graph->objects.items[*next].type == search->finalizer_type;
        for (uint32_t i = 0; i < graph->objects.items[*next].reference_count; i++) {
            if (references[i] == NO_INDEX)
                continue;
            struct loose_reference found = {java_target(references[i]), {*next, i}};
            enum java_strength own = java_strength_of(references[i]);
            if (own >= strength && !(is_finalizer && is_referent(graph, found.step)))
                reach(search, found.target, found.step, strength);
            else if (!array_append(&search->waiting[own], found))
                return false;
        }
    }
    return true;
}

bool java_paths_find(struct java_paths *paths, const struct java_graph *graph)
{
    size_t count = graph->objects.count;
    *paths = (struct java_paths){allocate_zeroed(count, sizeof *paths->strengths),
                                 allocate_zeroed(count, sizeof *paths->steps)};
    struct search search = {.graph = graph,
                            .paths = paths,
                            .queue = allocate_zeroed(count, sizeof *search.queue),
                            .finalizer_type = find_finalizer_type(graph)};
    bool ok = paths->strengths && paths->steps && search.queue;
    for (size_t i = 0; ok && i < graph->roots.count; i++) {
        struct java_root root = graph->roots.items[i];
        reach(&search, root.object, (struct java_step){NO_INDEX, root.type}, JAVA_HELD_STRONGLY);
    }
    ok = ok && spread(&search, JAVA_HELD_STRONGLY);
    search.finalizer_type = NO_INDEX;
    for (enum java_strength strength = JAVA_HELD_STRONGLY; strength != JAVA_UNREACHABLE;
         strength--) {
        for (size_t i = 0; ok && i < search.waiting[strength].count; i++) {
            struct loose_reference found = search.waiting[strength].items[i];
            reach(&search, found.target, found.step, strength);
        }
        ok = ok && spread(&search, strength);
        free(search.waiting[strength].items);
    }
    free(search.queue);
    return ok;
}

void java_paths_free(struct java_paths *paths)
{
    free(paths->strengths);
    free(paths->steps);
    *paths = (struct java_paths){0};
}
