#include "analysis/known_languages.h"

#include <ctype.h>

#include "base/text.h"

#define IDENTIFIER "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"

/* Of a path or a type: whether no crate but the standard library's own defines it. Slices, tuples,
 * primitives and type parameters belong to no crate. */
static bool is_standard_rust_type(const char *type)
{
    type += strspn(type, "<&*");
    while (TEXT_STARTS_WITH_ANY(type, "mut ", "const ", "dyn ")) {
        type = strchr(type, ' ');
        type += strspn(type, " <&*");
    }
    return !text_starts_with(type + strspn(type, IDENTIFIER), "::") ||
           TEXT_STARTS_WITH_ANY(type, "core::", "alloc::", "std::", "hashbrown::");
}

/* What follows " as " in "<Type as Trait>::method", or NULL. */
static const char *rust_trait_of(const char *name)
{
    size_t depth = 0;
    for (const char *at = name; *at; at++) {
        if (*at == '<')
            depth++;
        else if (*at == '>' && at[-1] != '-' && --depth == 0)
            break;
        else if (depth == 1 && text_starts_with(at, " as "))
            return at + strlen(" as ");
    }
    return NULL;
}

static enum role role_in_rust(const char *name)
{
    /* Since 1.87 the compiler's own symbols are in a crate of this name. */
    if (text_starts_with(name, "__rustc::"))
        name += strlen("__rustc::");
    if (TEXT_STARTS_WITH_ANY(name, "__rust_alloc", "__rust_realloc", "__rust_dealloc", "__rdl_",
                             "__rg_"))
        return ROLE_ALLOCATOR;
    if (name[0] != '<')
        return ROLE_PROGRAM;
    const char *trait = rust_trait_of(name);
    if (trait &&
        TEXT_STARTS_WITH_ANY(trait, "core::alloc::global::GlobalAlloc>", "core::alloc::Allocator>"))
        return ROLE_ALLOCATOR;
    return is_standard_rust_type(name) && (!trait || is_standard_rust_type(trait)) ? ROLE_RUNTIME
                                                                                   : ROLE_PROGRAM;
}

/* Steps over a length and that many characters, as in "5Hello". */
static const char *after_swift_identifier(const char *text)
{
    if (!isdigit((unsigned char)*text))
        return text;
    char *end;
    unsigned long size = strtoul(text, &end, 10);
    return end + strnlen(end, size);
}

static bool is_standard_swift_module(const char *mangled)
{
    return TEXT_STARTS_WITH_ANY(mangled, "10Foundation", "20FoundationEssentials", "8Dispatch",
                                "12_Concurrency", "17_StringProcessing");
}

/* Swift's names stay mangled. After "$s" comes the module: 's' for the standard library, or 'S'
 * and a letter for one of its common types, but for the imported modules "So" and "SC". */
static bool is_standard_swift_symbol(const char *mangled)
{
    const char *member;
    if (mangled[0] == 'S' && mangled[1] && !strchr("oC", mangled[1])) {
        member = mangled + 2;
    } else if (mangled[0] == 's') {
        member = after_swift_identifier(mangled + 1);
        member += *member && strchr("CVOP", *member);
    } else {
        return is_standard_swift_module(mangled);
    }
    /* A module's name and 'E' mark that module's extension of the type. */
    const char *after = after_swift_identifier(member);
    return after == member || *after != 'E' || is_standard_swift_module(member);
}

static bool is_swift_runtime(const char *name)
{
    if (text_starts_with(name, "$s"))
        return is_standard_swift_symbol(name + 2);
    /* Other tools demangle them. */
    const char *specialized = text_starts_with(name, "generic ") ? strstr(name, "> of ") : NULL;
    if (specialized)
        name = specialized + strlen("> of ");
    return TEXT_STARTS_WITH_ANY(name, "swift_", "_swift_", "__swift_", "swift::", "Swift.",
                                "static Swift.", "(extension in Swift):");
}

static enum role role_in_dart(const char *name, const char *file)
{
    if (TEXT_STARTS_WITH_ANY(name, "MallocAllocator.", "CallocAllocator.", "AllocatorAlloc",
                             "Arena.allocate"))
        return ROLE_ALLOCATOR;
    /* Only DWARF tells dart:core's classes from an app's; without it, the common ones are known. */
    bool is_runtime =
        TEXT_STARTS_WITH_ANY(file, "dart:", "org-dartlang-sdk:") ||
        (strstr(file, "sdk/lib/") && strstr(file, ".dart")) ||
        TEXT_STARTS_WITH_ANY(name, "dart::", "Dart_", "DRT_", "DLRT_", "stub ", "[Stub] ",
                             "Precompiled_Stub_", "Precompiled__GrowableList_", "FfiTrampoline",
                             "#ffiClosure", "StringUtf8Pointer", "StringUtf16Pointer") ||
        (!file[0] &&
         TEXT_STARTS_WITH_ANY(name, "List.", "_List.", "_GrowableList.", "_StringBase.",
                              "_OneByteString.", "StringBuffer.", "_LinkedHashMapMixin.",
                              "_LinkedHashSetMixin.", "new _GrowableList", "new _List", "new List.",
                              "new Uint8List"));
    return is_runtime ? ROLE_RUNTIME : ROLE_PROGRAM;
}

static bool is_kotlin_native_runtime(const char *name)
{
    return TEXT_STARTS_WITH_ANY(name, "kfun:kotlin.", "kfun:kotlin#", "kfun:kotlinx.cinterop",
                                "Kotlin_", "kotlin::", "konan::", "AllocInstance",
                                "AllocArrayInstance");
}

static bool is_csharp_runtime(const char *name)
{
    return TEXT_STARTS_WITH_ANY(name, "il2cpp::", "il2cpp_", "GC_", "mono_", "SZArrayNew",
                                "GenArrayNew", "Box(Il2CppClass", "RuntimeInvoker_",
                                "UnsafeUtility_CUSTOM_");
}

/* IL2CPP names a method Type_Method_m and a number, which is a hash since Unity 2018. */
static bool is_il2cpp_method(const char *name)
{
    const char *end = name + strspn(name, IDENTIFIER);
    for (const char *mark = name; (mark = strstr(mark, "_m")) && mark < end; mark++) {
        if (strspn(mark + 2, "0123456789ABCDEF") >= 4)
            return true;
    }
    return false;
}

static enum role role_of_il2cpp_method(const char *name, const char *file)
{
    if (TEXT_STARTS_WITH_ANY(name, "UnsafeUtility_Malloc", "Marshal_Alloc", "Marshal_ReAlloc"))
        return ROLE_ALLOCATOR;
    /* The name lacks the namespace. A type's file is named after its assembly, unless the type is
     * generic. */
    bool is_runtime =
        TEXT_STARTS_WITH_ANY(text_base_name(file), "mscorlib", "System.", "System_") ||
        TEXT_STARTS_WITH_ANY(
            name, "List_1_", "Dictionary_2_", "HashSet_1_", "Queue_1_", "Stack_1_", "LinkedList_1_",
            "SortedList_2_", "SortedDictionary_2_", "SortedSet_1_", "ConcurrentDictionary_2_",
            "ConcurrentQueue_1_", "NativeArray_1_", "NativeList_1_", "UnsafeList_1_", "Array_",
            "ArrayList_", "Hashtable_", "String_", "StringBuilder_", "MemoryStream_", "Encoding_",
            "Enumerable_", "Marshal_", "GCHandle_", "Activator_", "Delegate_");
    return is_runtime ? ROLE_RUNTIME : ROLE_PROGRAM;
}

enum role known_language_function(const char *name, const char *file)
{
    if (is_il2cpp_method(name))
        return role_of_il2cpp_method(name, file);
    if (is_swift_runtime(name) || is_kotlin_native_runtime(name) || is_csharp_runtime(name))
        return ROLE_RUNTIME;
    enum role role = role_in_rust(name);
    return role == ROLE_PROGRAM ? role_in_dart(name, file) : role;
}
