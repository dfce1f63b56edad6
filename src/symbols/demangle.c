#include "symbols/demangle.h"

#include <libiberty/demangle.h>

#include "base/text.h"

/* Android's kernel and CFI builds end a local function's name with '$' and a hash. */
static size_t size_without_hash(const char *name)
{
    enum {
        HASH_DIGITS = 32
    };
    const char *dollar = strrchr(name, '$');
    bool has_hash = dollar && strspn(dollar + 1, "0123456789abcdef") == HASH_DIGITS &&
                    dollar[1 + HASH_DIGITS] == '\0';
    return has_hash ? (size_t)(dollar - name) : strlen(name);
}

static void append_piece(const char *piece, size_t size, void *out)
{
    buffer_append(out, piece, size);
}

/* These are cplus_demangle's own two steps. Called directly, they let a failed allocation be told
 * from a name that is not mangled. Rust goes first, since its older names are valid C++ too. */
static bool demangle(const char *mangled, struct buffer *out)
{
    const int style = DMGL_PARAMS | DMGL_ANSI;
    if (rust_demangle_callback(mangled, style, append_piece, out))
        return true;
    out->size = 0;
    return cplus_demangle_v3_callback(mangled, style, append_piece, out);
}

void demangle_append(struct buffer *out, const char *name)
{
    /* The demanglers would take a C function named f for the type float. */
    if (!text_starts_with(name, "_Z") && !text_starts_with(name, "_R")) {
        buffer_append_text(out, name);
        return;
    }
    struct buffer mangled = {0}, demangled = {0};
    buffer_append(&mangled, name, size_without_hash(name));
    bool is_mangled = demangle(buffer_text(&mangled), &demangled);
    text_append_repaired(out, is_mangled ? buffer_span(&demangled) : span_of_text(name));
    out->failed |= mangled.failed || demangled.failed;
    buffer_free(&mangled);
    buffer_free(&demangled);
}
