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

/* A frame has one tag that it can get. Whether it gets it depends on its callers. */
struct frame_role {
    enum annotation annotation;
    bool is_jni_trampoline;
};

enum annotation annotation_of_mapping(const char *path);

/* `name` is the frame's own, before symbols and demangling. */
struct frame_role annotation_of_frame(enum annotation of_mapping, const char *name);

/* Zero it at the root of each stack. */
struct annotation_walk {
    bool below_java;
    bool below_trampoline;
};

/* Whether the next frame towards the leaf gets its tag. */
static inline bool annotation_applies(struct annotation_walk *walk, struct frame_role role)
{
    /* The frame below the trampoline is the native method that was called, even in libart. */
    if (walk->below_trampoline) {
        *walk = (struct annotation_walk){.below_java = true};
        return false;
    }
    walk->below_trampoline = role.is_jni_trampoline;
    walk->below_java |= annotation_is_java(role.annotation);
    return role.is_jni_trampoline || (walk->below_java && role.annotation != ANNOTATION_NONE);
}

#endif
