#include "profile/annotations.h"

#include "base/text.h"

const char *annotation_suffix(enum annotation annotation)
{
    static const char *const suffixes[] = {
        [ANNOTATION_NONE] = "",
        [ANNOTATION_INTERP] = " [interp]",
        [ANNOTATION_JIT] = " [jit]",
        [ANNOTATION_AOT] = " [aot]",
        [ANNOTATION_COMMON_FRAME] = " [common-frame]",
        [ANNOTATION_COMMON_FRAME_INTERP] = " [common-frame-interp]",
    };
    return suffixes[annotation];
}

enum annotation annotation_of_mapping(const char *path)
{
    if (TEXT_STARTS_WITH_ANY(path, "/memfd:jit-cache", "/memfd:jit-zygote-cache", "[JIT "))
        return ANNOTATION_JIT;
    if (TEXT_STARTS_WITH_ANY(text_base_name(path), "libart.so", "libartd.so"))
        return ANNOTATION_COMMON_FRAME;
    const char *extension = strrchr(path, '.');
    if (!extension)
        return ANNOTATION_NONE;
    if (TEXT_STARTS_WITH_ANY(extension, ".dex", ".vdex", ".jar", ".apk"))
        return ANNOTATION_INTERP;
    if (TEXT_STARTS_WITH_ANY(extension, ".oat", ".odex"))
        return ANNOTATION_AOT;
    return ANNOTATION_NONE;
}

static bool is_jni_trampoline(const char *name)
{
    return strcmp(name, "art_jni_trampoline") == 0;
}

enum annotation annotation_of_frame(enum annotation of_mapping, const char *name)
{
    if (is_jni_trampoline(name))
        return ANNOTATION_COMMON_FRAME;
    if (of_mapping == ANNOTATION_COMMON_FRAME &&
        TEXT_STARTS_WITH_ANY(name, "nterp_", "Nterp", "ExecuteNterp", "ExecuteSwitchImpl",
                             "_ZN3art11interpreter"))
        return ANNOTATION_COMMON_FRAME_INTERP;
    return of_mapping;
}

enum frame_role annotation_role(enum annotation annotation, const char *name)
{
    if (is_jni_trampoline(name))
        return FRAME_JNI_TRAMPOLINE;
    return annotation_is_java(annotation) ? FRAME_JAVA : FRAME_OTHER;
}

void annotation_tag_stack(const struct tagged_frame *tagged, uint32_t *frames, size_t depth)
{
    size_t at = 0;
    /* ART's frames above the first Java frame start the program, and stay plain. */
    while (at < depth && tagged[frames[at]].role == FRAME_OTHER)
        at++;
    for (bool is_below_trampoline = false; at < depth; at++) {
        struct tagged_frame frame = tagged[frames[at]];
        /* That one is the native method that was called, even if it is in libart. */
        if (!is_below_trampoline)
            frames[at] = frame.location;
        is_below_trampoline = !is_below_trampoline && frame.role == FRAME_JNI_TRAMPOLINE;
    }
}
