/* The tags that tell how ART ran a frame, such as " [jit]". */
#ifndef PROFILE_ANNOTATIONS_H
#define PROFILE_ANNOTATIONS_H

#include <stdbool.h>

enum annotation {
    ANNOTATION_NONE,
    ANNOTATION_INTERP, /* these three are Java code */
    ANNOTATION_JIT,
    ANNOTATION_AOT,
    ANNOTATION_COMMON_FRAME, /* these two are ART's own frames between Java frames */
    ANNOTATION_COMMON_FRAME_INTERP,
};

static inline bool annotation_is_java(enum annotation annotation)
{
    return annotation >= ANNOTATION_INTERP && annotation <= ANNOTATION_AOT;
}

/* "" for none. */
const char *annotation_suffix(enum annotation annotation);

enum annotation annotation_of_mapping(const char *path);

/* A frame has one tag that it can get. Whether it gets it depends on its role and its callers'.
 * `name` is the frame's own, before symbols and demangling. */
enum annotation annotation_of_frame(enum annotation of_mapping, const char *name);

enum frame_role {
    FRAME_NATIVE = 0,
    FRAME_JAVA = 1,
    FRAME_RUNTIME = 2,
    FRAME_JNI_TRAMPOLINE = 4,
};

enum frame_role annotation_role(enum annotation annotation, const char *name);

/* Zero it at the root of each stack. Both members are 0 or 1. */
struct annotation_walk {
    unsigned below_java;
    unsigned below_trampoline;
};

/* Whether the next frame towards the leaf gets its tag. The frame below the trampoline never does:
 * it is the native method that was called, even if that is in libart. It runs for every frame of
 * every callstack, so it does not branch. */
static inline bool annotation_applies(struct annotation_walk *walk, enum frame_role role)
{
    unsigned is_java = (role & FRAME_JAVA) != 0, is_runtime = (role & FRAME_RUNTIME) != 0;
    unsigned is_trampoline = (role & FRAME_JNI_TRAMPOLINE) != 0;
    unsigned may_apply = !walk->below_trampoline;
    walk->below_java |= is_java | walk->below_trampoline;
    walk->below_trampoline = is_trampoline & may_apply;
    return may_apply & (is_java | is_trampoline | (is_runtime & walk->below_java));
}

#endif
