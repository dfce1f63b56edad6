#include "symbols/bounded_demangle.h"

#include <libiberty/demangle.h>
#include <pthread.h>
#include <setjmp.h>
#include <stdlib.h>

#include "base/array.h"

enum {
    /* libiberty keeps its work on the stack. Past these, it gets a thread with room enough. */
    MAX_BYTES_IN_PLACE = 1024,
    MAX_SCOPE_BYTES_IN_PLACE = 256 << 10,

    BASE_STACK_BYTES = 2 << 20,
    STACK_BYTES_PER_BYTE = 1024,
    MAX_SCOPE_BYTES = 64 << 20,

    MAX_TREE_NODES = 4 * MAX_DEMANGLED_BYTES,
    MAX_TREE_DEPTH = 1024, /* libiberty prints nothing deeper */
    MAX_RETRIED_TYPES = 10,
};

struct demangler_run {
    int (*demangle)(const char *, int, demangle_callbackref, void *);
    const char *mangled;
    int options;
    struct buffer *out;
    enum demangling result;
    jmp_buf stop;
};

static bool is_ascii(const char *text, size_t size)
{
    while (size > 0 && (unsigned char)text[size - 1] < 0x80)
        size--;
    return size == 0;
}

/* The demanglers cannot be told to stop, so this jumps out of them. They hold no memory, but for
 * Rust's while it passes on a name that is not ASCII. */
static void append_piece(const char *piece, size_t size, void *context)
{
    struct demangler_run *run = context;
    if (run->out->size + size > MAX_DEMANGLED_BYTES || run->out->failed)
        run->result = DEMANGLING_TOO_LONG;
    if (run->result != DEMANGLING_TOO_LONG)
        buffer_append(run->out, piece, size);
    else if (run->demangle != rust_demangle_callback || is_ascii(piece, size))
        longjmp(run->stop, 1);
}

static void run_demangler(struct demangler_run *run)
{
    run->out->size = 0;
    run->result = DEMANGLING_REFUSED;
    if (setjmp(run->stop) != 0)
        return;
    if (run->demangle(run->mangled, run->options, append_piece, run) &&
        run->result != DEMANGLING_TOO_LONG)
        run->result = DEMANGLING_DONE;
}

static enum demangling run_rust_demangler(const char *mangled, struct buffer *out)
{
    struct demangler_run run = {rust_demangle_callback, mangled, DMGL_PARAMS | DMGL_ANSI,
                                .out = out};
    run_demangler(&run);
    return run.result;
}

/* Finds what may bind thousands of lifetimes: an F or a D, then G and a long number. */
static char *find_large_binder(const char *text)
{
    for (char *at; (at = strchr(text, 'G')); text = at + 1)
        if ((at[-1] == 'F' || at[-1] == 'D') && strnlen(at + 1, 3) == 3 && !memchr(at + 1, '_', 3))
            return at;
    return NULL;
}

/* libiberty counts through a binder's lifetimes even where it prints nothing. The same letters can
 * be in a name or a hash, and only then is the name still valid with another letter for the G. */
static bool has_large_binder(const char *mangled, struct buffer *scratch)
{
    if (mangled[0] != '_' || mangled[1] != 'R' || !find_large_binder(mangled))
        return false;
    char *copy = malloc(strlen(mangled) + 1);
    if (!copy) {
        scratch->failed = true;
        return true;
    }
    memcpy(copy, mangled, strlen(mangled) + 1);
    for (char *at = copy; (at = find_large_binder(at));)
        *at = 'H';
    bool has_binder = run_rust_demangler(copy, scratch) == DEMANGLING_REFUSED;
    free(copy);
    return has_binder;
}

enum demangling demangle_rust(const char *mangled, struct buffer *out)
{
    return has_large_binder(mangled, out) ? DEMANGLING_REFUSED : run_rust_demangler(mangled, out);
}

/* Counts the nodes as they are reached, so a shared one many times. False past the limits. */
/* NOLINTNEXTLINE(misc-no-recursion): MAX_TREE_DEPTH bounds it */
static bool count_nodes(const struct demangle_component *node, size_t depth, size_t *count)
{
    while (node && depth < MAX_TREE_DEPTH && ++*count < MAX_TREE_NODES) {
        switch (node->type) {
        case DEMANGLE_COMPONENT_LAMBDA:
        case DEMANGLE_COMPONENT_DEFAULT_ARG:
            node = node->u.s_unary_num.sub;
            break;
        case DEMANGLE_COMPONENT_NAME:
        case DEMANGLE_COMPONENT_OPERATOR:
        case DEMANGLE_COMPONENT_EXTENDED_OPERATOR:
        case DEMANGLE_COMPONENT_CTOR:
        case DEMANGLE_COMPONENT_DTOR:
        case DEMANGLE_COMPONENT_BUILTIN_TYPE:
        case DEMANGLE_COMPONENT_EXTENDED_BUILTIN_TYPE:
        case DEMANGLE_COMPONENT_FIXED_TYPE:
        case DEMANGLE_COMPONENT_UNNAMED_TYPE:
        case DEMANGLE_COMPONENT_SUB_STD:
        case DEMANGLE_COMPONENT_TEMPLATE_PARAM:
        case DEMANGLE_COMPONENT_FUNCTION_PARAM:
        case DEMANGLE_COMPONENT_CHARACTER:
        case DEMANGLE_COMPONENT_NUMBER:
            return true;
        default:
            if (!count_nodes(node->u.s_binary.left, depth + 1, count))
                return false;
            node = node->u.s_binary.right;
        }
    }
    return !node;
}

/* Before it prints a pack expansion, libiberty searches all of it and prints nothing meanwhile. */
static bool has_endless_pack(const char *mangled, int options)
{
    if (!strstr(mangled, "Dp") && !strstr(mangled, "sp") && !strstr(mangled, "sZ"))
        return false;
    void *memory = NULL;
    const struct demangle_component *tree = cplus_demangle_v3_components(mangled, options, &memory);
    if (!tree)
        return false;
    bool is_endless = !count_nodes(tree, 0, &(size_t){0});
    free(memory);
    return is_endless;
}

static void *run_cxx_demangler(void *context)
{
    struct demangler_run *run = context;
    if (!has_endless_pack(run->mangled, run->options))
        run_demangler(run);
    return NULL;
}

static void run_on_large_stack(struct demangler_run *run, size_t stack_bytes)
{
    pthread_attr_t attributes;
    pthread_t thread;
    if (pthread_attr_init(&attributes) != 0) {
        run->out->failed = true;
        return;
    }
    if (pthread_attr_setstacksize(&attributes, stack_bytes) == 0 &&
        pthread_create(&thread, &attributes, run_cxx_demangler, run) == 0)
        pthread_join(thread, NULL);
    else
        run->out->failed = true;
    pthread_attr_destroy(&attributes);
}

/* At most how many of each a name has. */
struct name_shape {
    size_t size, templates, references, templates_of_parameters;
};

static struct name_shape shape_of(const char *mangled)
{
    struct name_shape shape = {0};
    for (const char *at = mangled; *at; at++, shape.size++) {
        shape.templates += *at == 'I';
        shape.references += (*at == 'R' || *at == 'O') && (at[1] == 'T' || at[1] == 'S');
        shape.templates_of_parameters +=
            *at == 'T' && strncmp(at + 1 + strspn(at + 1, "0123456789"), "_I", 2) == 0;
    }
    return shape;
}

enum demangling demangle_cxx(const char *mangled, bool with_parameters, struct buffer *out)
{
    struct demangler_run run = {cplus_demangle_v3_callback, mangled,
                                DMGL_ANSI | DMGL_NO_RECURSE_LIMIT |
                                    (with_parameters ? DMGL_PARAMS : 0),
                                out, .result = DEMANGLING_REFUSED};
    struct name_shape shape = shape_of(mangled);
    /* For each reference it can save each template, in two pointers, and it counts both twice. */
    uint64_t scope_bytes = (uint64_t)shape.templates * shape.references * 8 * sizeof(void *);
    /* In a conversion operator it parses the arguments of T_ twice, at each level. */
    bool is_slow = shape.templates_of_parameters > MAX_RETRIED_TYPES && strstr(mangled, "cv");
    if (shape.size > MAX_DEMANGLED_BYTES || scope_bytes > MAX_SCOPE_BYTES || is_slow)
        return DEMANGLING_REFUSED;
    if (shape.size <= MAX_BYTES_IN_PLACE && scope_bytes <= MAX_SCOPE_BYTES_IN_PLACE)
        run_cxx_demangler(&run);
    else
        run_on_large_stack(&run, BASE_STACK_BYTES + shape.size * STACK_BYTES_PER_BYTE +
                                     (size_t)scope_bytes);
    return run.result;
}
