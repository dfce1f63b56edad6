#include "analysis/known_code.h"

#include <ctype.h>
#include <strings.h>

#include "analysis/bare_name.h"
#include "analysis/known_languages.h"
#include "base/text.h"
#include "symbols/library.h"

#define LIST(...) ((const char *const[]){__VA_ARGS__, NULL})

struct library_traits known_library(const char *path)
{
    const char *name = library_file_name(path);
    struct library_traits traits = {
        .role = ROLE_PROGRAM,
        .is_kernel = strcmp(path, "/kernel") == 0 || text_starts_with(name, "[kernel."),
        .is_art = TEXT_STARTS_WITH_ANY(name, "libart.so", "libartd.so", "libart-", "libartbase.",
                                       "libdexfile.", "libjavacore.", "libopenjdk"),
        /* Up to Android 10, the JIT's code has names that get no tag. */
        .is_unknown = strspn(path, "/") == strlen(path),
        .may_hold_java = annotation_is_java(annotation_of_mapping(path)) ||
                         strstr(path, "jit-cache") || strstr(path, "jit-code-cache") ||
                         strstr(path, "dalvik-DEX"),
    };
    if (TEXT_STARTS_WITH_ANY(name, "heapprofd_client", "libheapprofd", "heapprofd_standalone"))
        traits.role = ROLE_PROFILER;
    else if (TEXT_STARTS_WITH_ANY(name, "libjemalloc", "libtcmalloc", "libmimalloc", "libscudo",
                                  "libc_malloc_"))
        traits.role = ROLE_ALLOCATOR;
    else if (traits.is_kernel || traits.is_art || strcmp(name, "linker") == 0 ||
             strcmp(name, "linker64") == 0 ||
             TEXT_STARTS_WITH_ANY(name, "libc.so", "libc-2.", "libc.musl", "ld-musl", "ld-linux",
                                  "libm.so", "libm-2.", "libdl.so", "libpthread", "libgcc_s.",
                                  "libstdc++.", "libc++.", "libc++_shared.", "libc++abi.", "[vdso]",
                                  "libclang_rt.", "libstd-", "libswift", "libFoundation",
                                  "libdispatch.", "libmonobdwgc", "libmonosgen"))
        traits.role = ROLE_RUNTIME;
    return traits;
}

/* Steps through the words of snake_case and CamelCase. Empty at the end. */
static struct span next_word(const char **text)
{
    const char *start = *text;
    while (*start && !isalpha((unsigned char)*start))
        start++;
    const char *end = start;
    /* In "SkTArray", the last of several capitals begins the next word. */
    while (isupper((unsigned char)*end) && (end == start || !islower((unsigned char)end[1])))
        end++;
    while (islower((unsigned char)*end))
        end++;
    *text = end;
    return (struct span){(const uint8_t *)start, (size_t)(end - start)};
}

static bool is_one_of(struct span word, const char *const *words)
{
    while (*words && !(strlen(*words) == word.size &&
                       strncasecmp(*words, (const char *)word.data, word.size) == 0))
        words++;
    return *words != NULL;
}

/* True of a name that is one of the verbs, after at most `prefixes` words of any kind, and with
 * any number of the words that allocators qualify them with. */
static bool is_made_of(const char *name, const char *const *verbs, size_t prefixes)
{
    bool has_verb = false;
    for (struct span word; (word = next_word(&name)).size > 0;) {
        if (is_one_of(word, verbs))
            has_verb = true;
        else if (!is_one_of(word, LIST("aligned", "array", "bytes", "canfail", "checked", "default",
                                       "flags", "impl", "internal", "mem", "memory", "n", "nothrow",
                                       "raw", "safe", "slow", "throw", "try", "zero", "zeroed")) &&
                 (has_verb || prefixes-- == 0))
            return false;
    }
    return has_verb;
}

static bool is_allocator(const struct bare_name *bare)
{
    const char *last = bare->text + bare->last_at;
    if (TEXT_STARTS_WITH_ANY(last, "operator new", "operator delete") ||
        TEXT_STARTS_WITH_ANY(bare->text, "scudo::", "scudo_", "je_", "tcmalloc::",
                             "partition_alloc::", "allocator_shim::", "mi_malloc", "mi_heap_",
                             "_mi_", "artAlloc", "art_quick_alloc_", "art::gc::Heap::Alloc",
                             "llvm::allocate_buffer", "llvm::BumpPtrAllocator"))
        return true;
    /* Such as xmalloc, g_malloc0, sqlite3Malloc and PyMem_RawRealloc. */
    if (is_made_of(last,
                   LIST("malloc", "calloc", "realloc", "memalign", "valloc", "pvalloc", "mallocz",
                        "reallocarray", "xmalloc", "xcalloc", "xrealloc", "zmalloc", "zcalloc",
                        "zrealloc"),
                   1))
        return true;
    /* Such as MemoryManager::Allocate. A numbered name is somebody's own function. */
    if (!strpbrk(last, "0123456789") &&
        is_made_of(last, LIST("alloc", "allocate", "reallocate"), 0))
        return true;
    return strcmp(bare->text, "free") == 0;
}

/* Many programs bring their own, such as dynamic_array<T> or WTF::HashMap<K, V>. */
static bool is_container(const struct bare_name *bare)
{
    const char *rest = bare->text + bare->scope_at, *end = bare->text + bare->last_at;
    for (struct span word;
         bare->is_in_template && (word = next_word(&rest)).size > 0 && rest < end;) {
        if (is_one_of(word, LIST("array", "deque", "hash", "hashtable", "list", "map", "set",
                                 "string", "vector")))
            return true;
    }
    return false;
}

static bool is_runtime(const struct bare_name *bare, const char *file)
{
    /* C++ may have namespaces of these names too, but Rust's names show no parameters. */
    if (!bare->has_parameters &&
        TEXT_STARTS_WITH_ANY(bare->text, "alloc::", "core::", "hashbrown::"))
        return true;
    return is_container(bare) || strstr(file, "/include/c++/") ||
           strcmp(bare->text, "_start") == 0 ||
           TEXT_STARTS_WITH_ANY(
               bare->text, "std::", "__gnu_cxx::", "__cxxabiv1::", "__cxa_", "__libc_", "strdup",
               "strndup", "asprintf", "vasprintf", "absl::container_internal::",
               "llvm::StringMapImpl::", "llvm::SmallPtrSetImplBase::", "llvm::FoldingSetBase::",
               "android::VectorImpl::", "android::SortedVectorImpl::", "android::SharedBuffer::");
}

enum role known_native_function(const char *name, const char *file)
{
    if (text_starts_with(name, "ERROR "))
        return ROLE_PROFILER;
    enum role in_language = known_language_function(name, file);
    if (in_language == ROLE_ALLOCATOR)
        return ROLE_ALLOCATOR;
    struct bare_name bare;
    bare_name_parse(&bare, name);
    if (TEXT_STARTS_WITH_ANY(bare.text,
                             "perfetto::profiling::Client::", "perfetto::profiling::wrap_",
                             "AHeapProfile_", "heapprofd_", "art::HeapSampler::"))
        return ROLE_PROFILER;
    if (is_allocator(&bare))
        return ROLE_ALLOCATOR;
    /* The bare name of Rust's <Vec<u8> as app::Trait>::method would lose the app's trait. */
    return name[0] != '<' && is_runtime(&bare, file) ? ROLE_RUNTIME : in_language;
}

struct span take_alternative(const char **rest)
{
    const char *start = *rest, *end = strstr(start, ALTERNATIVES_SEPARATOR);
    *rest = end ? end + strlen(ALTERNATIVES_SEPARATOR) : NULL;
    return end ? (struct span){(const uint8_t *)start, (size_t)(end - start)} : span_of_text(start);
}

static bool holds_for_all(const char *name, bool (*holds)(struct span method))
{
    while (name) {
        if (!holds(take_alternative(&name)))
            return false;
    }
    return true;
}

static bool is_runtime_method(struct span method)
{
    /* ART gives one of their names to methods that were compiled to the same code. */
    return TEXT_STARTS_WITH_ANY((const char *)method.data, "java.", "javax.", "jdk.", "sun.",
                                "libcore.", "dalvik.", "kotlin.", "j$.", "[DEDUPED]");
}

enum role known_java_function(const char *name, const char *file)
{
    /* Dart's and Kotlin/Native's names look like Java's, and an APK holds them too. */
    return holds_for_all(name, is_runtime_method) ? ROLE_RUNTIME
                                                  : known_language_function(name, file);
}

bool looks_like_java_method(const char *name)
{
    size_t size = strcspn(name, " (:/[");
    if (name[size] && !text_starts_with(name + size, ALTERNATIVES_SEPARATOR))
        return false;
    /* A package, then a class, then a method: C's "parse.cold.1" has no class. */
    for (const char *dot = name; (dot = strchr(dot, '.')) && dot < name + size; dot++) {
        if (isupper((unsigned char)dot[1]) && memchr(dot + 1, '.', size - (size_t)(dot + 1 - name)))
            return true;
    }
    return false;
}

bool known_as_platform_method(struct span method)
{
    return is_runtime_method(method) ||
           TEXT_STARTS_WITH_ANY((const char *)method.data, "android.", "androidx.", "com.android.",
                                "kotlinx.", "com.google.android.material.", "com.google.common.",
                                "org.json.", "org.apache.harmony.", "org.xml.");
}

bool known_as_platform_java(const char *name)
{
    return holds_for_all(name, known_as_platform_method);
}
