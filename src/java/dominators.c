/* Lengauer and Tarjan's algorithm with path compression, which takes O(m log n) time. The shorter
 * Semi-NCA is quadratic on a shape that heaps have: a long list whose items are also in an array.
 *
 * Vertices are numbered in depth-first order. Vertex 0 is made up, and refers to every root and to
 * the objects that can count as roots. They are handled from the last to the first, and those
 * already handled form the forest. */
#include "java/dominators.h"

#include "java/shared_objects.h"

enum {
    MOST_FETCHED = 16, /* of one object's references */
    FEW_ROOTS = 64,
};

struct vertex {
    uint32_t ancestor; /* at first its parent; compression moves it up */
    uint32_t semi;     /* the least semidominator from the vertex up to below `ancestor` */
    uint32_t best;     /* the vertex that has it */
    uint32_t link;     /* its first late edge; then the next in its bucket; then its dominator */
};

/* An edge from a vertex that comes after its target. The others need no more than a minimum. */
struct late_edge {
    uint32_t from;
    uint32_t next;
};

struct open_vertex {
    uint32_t vertex;
    uint32_t next_reference;
    uint32_t end;
};

struct solver {
    const struct java_graph *graph;
    uint8_t *marks;
    uint32_t *numbers; /* each object's vertex; 0 until it is met */
    uint32_t *objects; /* by vertex */
    struct vertex *vertices;
    uint32_t count;
    ARRAY(struct late_edge) late_edges;
    ARRAY(struct open_vertex) open;
    index_array path;
};

/* References to roots say nothing of dominators. */
static inline bool is_edge(const struct solver *solver, uint32_t reference)
{
    return java_keeps_alive(reference) &&
           !(solver->marks[java_target(reference)] & JAVA_UNDOMINATED);
}

/* Starts to fetch what following the object's first references will need. */
static inline __attribute__((always_inline)) void fetch_targets(const struct solver *solver,
                                                                struct java_object row)
{
    const struct java_graph *graph = solver->graph;
    for (uint32_t i = 0; i < row.reference_count && i < MOST_FETCHED; i++) {
        uint32_t reference = graph->references.items[row.first_reference + i];
        uint32_t target = java_keeps_alive(reference) ? java_target(reference) : 0;
        __builtin_prefetch(&solver->marks[target]);
        __builtin_prefetch(&solver->numbers[target]);
        __builtin_prefetch(&graph->objects.items[target]);
    }
}

/* Gives the object a vertex. */
static inline struct open_vertex enter(struct solver *solver, uint32_t object, uint32_t parent)
{
    struct java_object row = solver->graph->objects.items[object];
    uint32_t vertex = solver->count++;
    solver->numbers[object] = vertex;
    solver->objects[vertex] = object;
    solver->vertices[vertex] = (struct vertex){parent, parent, vertex, NO_INDEX};
    if (parent != 0 && solver->vertices[parent].ancestor != 0) /* fetch_pieces has done the rest */
        fetch_targets(solver, row);
    return (struct open_vertex){vertex, row.first_reference,
                                row.first_reference + row.reference_count};
}

static bool add_edge(struct solver *solver, uint32_t from, uint32_t to)
{
    struct vertex *target = &solver->vertices[to];
    if (from < target->semi)
        target->semi = from;
    if (from <= to)
        return true;
    struct late_edge edge = {from, target->link};
    target->link = (uint32_t)solver->late_edges.count;
    return array_append(&solver->late_edges, edge);
}

static bool search_from(struct solver *solver, uint32_t root)
{
    const uint32_t *references = solver->graph->references.items;
    struct open_vertex top = enter(solver, root, 0);
    for (;;) {
        if (top.next_reference == top.end) {
            if (solver->open.count == 0)
                return true;
            top = solver->open.items[--solver->open.count];
        }
        uint32_t reference = references[top.next_reference++];
        if (!is_edge(solver, reference))
            continue;
        uint32_t target = java_target(reference);
        if (solver->numbers[target] != 0) {
            if (!add_edge(solver, top.vertex, solver->numbers[target]))
                return false;
            continue;
        }
        if (top.next_reference < top.end && !array_append(&solver->open, top))
            return false;
        top = enter(solver, target, top.vertex);
    }
}

/* A search waits for one cache miss after another, and most pieces of the graph are small. So the
 * first two levels under a few roots are fetched together, a step at a time. */
static inline __attribute__((always_inline)) void fetch_pieces(const struct solver *solver,
                                                               const uint32_t *roots, size_t count)
{
    const struct java_graph *graph = solver->graph;
    uint32_t children[FEW_ROOTS * MOST_FETCHED];
    size_t child_count = 0;
    for (size_t i = 0; i < count; i++)
        __builtin_prefetch(java_references(graph, roots[i]));
    for (size_t i = 0; i < count; i++) {
        struct java_object row = graph->objects.items[roots[i]];
        for (uint32_t at = 0; at < row.reference_count && at < MOST_FETCHED; at++)
            children[child_count++] = graph->references.items[row.first_reference + at];
    }
    for (size_t i = 0; i < child_count; i++) {
        uint32_t target = java_keeps_alive(children[i]) ? java_target(children[i]) : 0;
        __builtin_prefetch(&solver->marks[target]);
    }
    size_t kept = 0;
    for (size_t i = 0; i < child_count; i++) {
        bool is_child = is_edge(solver, children[i]);
        children[kept] = java_target(children[i]);
        kept += is_child;
    }
    for (size_t i = 0; i < kept; i++) {
        __builtin_prefetch(&solver->numbers[children[i]]);
        __builtin_prefetch(&graph->objects.items[children[i]]);
    }
    for (size_t i = 0; i < kept; i++)
        __builtin_prefetch(java_references(graph, children[i]));
    for (size_t i = 0; i < kept; i++)
        fetch_targets(solver, graph->objects.items[children[i]]);
}

static bool search(struct solver *solver)
{
    solver->count = 1;
    for (uint32_t object = 0; object < solver->graph->objects.count;) {
        uint32_t roots[FEW_ROOTS];
        size_t count = 0;
        for (; count < FEW_ROOTS && object < solver->graph->objects.count; object++) {
            roots[count] = object;
            count += (solver->marks[object] & JAVA_UNDOMINATED) != 0;
        }
        fetch_pieces(solver, roots, count);
        for (size_t i = 0; i < count; i++) {
            if (!search_from(solver, roots[i]))
                return false;
        }
    }
    return true;
}

/* Afterwards the vertex's `semi` and `best` hold for its whole path in the forest, which is made of
 * the vertices after `current`. */
static bool compress(struct solver *solver, uint32_t vertex, uint32_t current)
{
    struct vertex *vertices = solver->vertices;
    for (; vertices[vertex].ancestor > current; vertex = vertices[vertex].ancestor) {
        if (!array_append(&solver->path, vertex))
            return false;
    }
    struct vertex above = vertices[vertex];
    while (solver->path.count > 0) {
        struct vertex *below = &vertices[solver->path.items[--solver->path.count]];
        if (above.semi < below->semi) {
            below->semi = above.semi;
            below->best = above.best;
        }
        below->ancestor = above.ancestor;
        above = *below;
    }
    return true;
}

/* Marks a link to a vertex that has the same dominator. */
#define SAME_AS (UINT32_C(1) << 31)

/* A bucket lists the vertices that have one semidominator, and 0 ends it. */
static bool handle_vertex(struct solver *solver, uint32_t current, uint32_t *buckets)
{
    struct vertex *vertices = solver->vertices, *own = &vertices[current];
    for (uint32_t at = buckets[current], next; at != 0; at = next) {
        if (!compress(solver, at, current))
            return false;
        next = vertices[at].link;
        vertices[at].link = vertices[at].semi < current ? vertices[at].best | SAME_AS : current;
    }
    for (uint32_t at = own->link; at < solver->late_edges.count;
         at = solver->late_edges.items[at].next) {
        uint32_t from = solver->late_edges.items[at].from;
        if (!compress(solver, from, current))
            return false;
        if (vertices[from].semi < own->semi)
            own->semi = vertices[from].semi;
    }
    if (own->semi == own->ancestor || own->semi == 0) {
        own->link = own->semi;
    } else {
        own->link = buckets[own->semi];
        buckets[own->semi] = current;
    }
    return true;
}

/* Leaves each vertex's immediate dominator in its link. */
static bool solve(struct solver *solver, uint32_t *buckets)
{
    enum {
        AHEAD = 16
    };
    struct vertex *vertices = solver->vertices;
    const struct late_edge *edges = solver->late_edges.items;
    for (uint32_t current = solver->count - 1; current > 0; current--) {
        if (current > 2 * AHEAD && vertices[current - 2 * AHEAD].link != NO_INDEX)
            __builtin_prefetch(&edges[vertices[current - 2 * AHEAD].link]);
        if (current > AHEAD && vertices[current - AHEAD].link != NO_INDEX)
            __builtin_prefetch(&vertices[edges[vertices[current - AHEAD].link].from]);
        if (!handle_vertex(solver, current, buckets))
            return false;
    }
    for (uint32_t at = 1; at < solver->count; at++) {
        if (vertices[at].link & SAME_AS)
            vertices[at].link = vertices[vertices[at].link & ~SAME_AS].link;
    }
    return true;
}

/* A dominator comes before what it dominates, so one pass backwards counts each subtree, and one
 * forwards hands out its places. `counts` then holds the next free place under each vertex. */
static void place_in_order(const struct solver *solver, uint32_t *counts,
                           struct java_dominators *dominators)
{
    const struct vertex *vertices = solver->vertices;
    memset(counts, 0, solver->count * sizeof *counts);
    for (uint32_t at = solver->count - 1; at > 0; at--)
        counts[vertices[at].link] += ++counts[at];
    counts[0] = 0;
    for (uint32_t at = 1; at < solver->count; at++) {
        uint32_t place = counts[vertices[at].link], end = place + counts[at];
        counts[vertices[at].link] = end;
        counts[at] = place + 1;
        dominators->order[place] = (struct java_dominated){solver->objects[at], end};
    }
}

static void add_up_sizes(const struct java_graph *graph, struct java_dominators *dominators)
{
    enum {
        AHEAD = 16
    };
    uint64_t *bytes = dominators->bytes_before, *native = dominators->native_before;
    memset(dominators->places, 0xff, graph->objects.count * sizeof *dominators->places);
    bytes[0] = 0;
    for (uint32_t place = 0; place < dominators->count; place++) {
        if (dominators->count - place > AHEAD) {
            __builtin_prefetch(&graph->objects.items[dominators->order[place + AHEAD].object]);
            __builtin_prefetch(&dominators->places[dominators->order[place + AHEAD].object], 1);
        }
        uint32_t object = dominators->order[place].object;
        dominators->places[object] = place;
        bytes[place + 1] = java_add_sizes(bytes[place], java_shallow_size(graph, object));
        if (native)
            native[place + 1] =
                java_add_sizes(native[place], java_size_in(&graph->native_sizes, object));
    }
}

static bool find_tree(struct solver *solver, struct java_dominators *dominators)
{
    solver->marks = java_mark_shared_objects(solver->graph, solver->objects);
    bool ok = solver->marks && search(solver);
    free(solver->marks);
    if (!ok)
        return false;
    /* The objects' numbers are no longer needed, and fresh memory is slow to get. */
    uint32_t *by_vertex = solver->numbers;
    memset(by_vertex, 0, solver->count * sizeof *by_vertex);
    ok = solve(solver, by_vertex);
    free(solver->late_edges.items);
    solver->late_edges.items = NULL;
    dominators->count = solver->count - 1;
    dominators->order = ok ? allocate_zeroed(dominators->count, sizeof *dominators->order) : NULL;
    if (dominators->order)
        place_in_order(solver, by_vertex, dominators);
    return dominators->order != NULL;
}

bool java_dominators_find(struct java_dominators *dominators, const struct java_graph *graph)
{
    size_t most = graph->objects.count + 1;
    struct solver solver = {
        .graph = graph,
        .numbers = allocate_zeroed(most, sizeof *solver.numbers),
        .objects = allocate_zeroed(most, sizeof *solver.objects),
        .vertices = allocate_zeroed(most, sizeof *solver.vertices),
    };
    *dominators = (struct java_dominators){.places = solver.numbers};
    bool ok = solver.numbers && solver.objects && solver.vertices && find_tree(&solver, dominators);
    free(solver.objects);
    free(solver.late_edges.items);
    free(solver.open.items);
    free(solver.path.items);
    /* Shrinking the vertices' block keeps its pages for the sums. */
    dominators->bytes_before = ok ? realloc(solver.vertices, most * sizeof(uint64_t)) : NULL;
    if (!dominators->bytes_before) {
        free(solver.vertices);
        return false;
    }
    if (graph->native_sizes.count > 0) {
        dominators->native_before = allocate_zeroed(most, sizeof(uint64_t));
        if (!dominators->native_before)
            return false;
    }
    add_up_sizes(graph, dominators);
    return true;
}

void java_dominators_free(struct java_dominators *dominators)
{
    free(dominators->order);
    free(dominators->places);
    free(dominators->bytes_before);
    free(dominators->native_before);
    *dominators = (struct java_dominators){0};
}

uint32_t *java_dominator_places(const struct java_dominators *dominators)
{
    uint32_t *above = allocate_zeroed(dominators->count, sizeof *above);
    for (uint32_t place = 0; above && place < dominators->count; place++) {
        uint32_t candidate = place - 1;
        while (candidate != NO_INDEX && dominators->order[candidate].end <= place)
            candidate = above[candidate];
        above[place] = candidate;
    }
    return above;
}
