/* A breadth-first search colors each object after the root that it came from. Roots share the few
 * colors that fit in a mark, which only hides some objects from this pass. */
#include "java/shared_objects.h"

enum {
    COLORS = JAVA_UNDOMINATED - 1, /* 0 is for an object that has not been met */
    FEW_OBJECTS = 128,
};

/* Whether a target is new follows no pattern, so this does not branch on it. */
static size_t follow(const uint32_t *references, uint32_t count, uint8_t color, uint8_t *marks,
                     uint32_t *queue, size_t tail)
{
    for (uint32_t i = 0; i < count; i++) {
        if (!java_keeps_alive(references[i]))
            continue;
        uint32_t target = java_target(references[i]);
        uint8_t mark = marks[target];
        uint8_t known = mark | (mark == color ? 0 : JAVA_UNDOMINATED);
        marks[target] = mark == 0 ? color : known;
        queue[tail] = target;
        tail += mark == 0;
    }
    return tail;
}

uint8_t *java_mark_shared_objects(const struct java_graph *graph, uint32_t *queue)
{
    uint8_t *marks = allocate_zeroed(graph->objects.count, 1);
    if (!marks)
        return NULL;
    size_t tail = graph->roots.count;
    for (size_t i = 0; i < tail; i++) {
        queue[i] = graph->roots.items[i].object;
        marks[queue[i]] = (uint8_t)(JAVA_UNDOMINATED | (1 + i % COLORS));
    }
    /* Taking a few objects through one step at a time lets their cache misses overlap. */
    for (size_t head = 0, count; head < tail; head += count) {
        struct java_object rows[FEW_OBJECTS];
        count = tail - head < FEW_OBJECTS ? tail - head : FEW_OBJECTS;
        for (size_t i = 0; i < count; i++) {
            rows[i] = graph->objects.items[queue[head + i]];
            __builtin_prefetch(&graph->references.items[rows[i].first_reference]);
        }
        for (size_t i = 0; i < count; i++) {
            if (head + count + i < tail)
                __builtin_prefetch(&graph->objects.items[queue[head + count + i]]);
            const uint32_t *references = &graph->references.items[rows[i].first_reference];
            for (uint32_t at = 0; at < rows[i].reference_count; at++)
                __builtin_prefetch(
                    &marks[java_keeps_alive(references[at]) ? java_target(references[at]) : 0], 1);
        }
        for (size_t i = 0; i < count; i++) {
            tail =
                follow(&graph->references.items[rows[i].first_reference], rows[i].reference_count,
                       marks[queue[head + i]] & COLORS, marks, queue, tail);
        }
    }
    return marks;
}
