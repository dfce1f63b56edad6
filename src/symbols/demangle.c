#include "symbols/demangle.h"

#include "base/text.h"
#include "symbols/bounded_demangle.h"
#include "symbols/mangled_name.h"

enum {
    HASH_DIGITS = 32,
    SHORT_RUST_NAME_BYTES = 256,
};

/* Android's kernel and CFI builds end a local function's name with '$' and a hash. */
static size_t size_without_hash(const char *name)
{
    const char *dollar = strrchr(name, '$');
    bool has_hash = dollar && strspn(dollar + 1, "0123456789abcdef") == HASH_DIGITS &&
                    dollar[1 + HASH_DIGITS] == '\0';
    return has_hash ? (size_t)(dollar - name) : strlen(name);
}

static bool demangle_simplified(const char *mangled, enum mangled_detail detail, struct buffer *out)
{
    struct buffer simpler = {0};
    bool lost_parameters;
    bool ok = mangled_name_simplify(mangled, detail, &simpler, &lost_parameters) &&
              demangle_cxx(buffer_text(&simpler), !lost_parameters, out) == DEMANGLING_DONE;
    if (ok && lost_parameters)
        buffer_append_text(out, "(...)");
    out->failed |= simpler.failed;
    buffer_free(&simpler);
    return ok;
}

/* Keeps the path before the generic arguments. */
static void shorten_rust_name(struct buffer *name)
{
    const char *text = buffer_text(name), *arguments = strstr(text, "::<");
    bool is_path_whole = arguments && arguments - text < SHORT_RUST_NAME_BYTES;
    name->size = is_path_whole ? (size_t)(arguments - text) : strnlen(text, SHORT_RUST_NAME_BYTES);
    buffer_append_text(name, is_path_whole ? "::<...>" : "...");
}

/* Rust goes first, since its older names are valid C++ too. */
static bool demangle(const char *mangled, struct buffer *out)
{
    enum demangling as_rust = demangle_rust(mangled, out);
    if (as_rust == DEMANGLING_TOO_LONG)
        shorten_rust_name(out);
    if (as_rust != DEMANGLING_REFUSED)
        return true;
    enum demangling as_cxx = demangle_cxx(mangled, true, out);
    return as_cxx == DEMANGLING_DONE ||
           (as_cxx == DEMANGLING_REFUSED &&
            demangle_simplified(mangled, MANGLED_KEEP_TYPES, out)) ||
           demangle_simplified(mangled, MANGLED_NAME_ONLY, out);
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
