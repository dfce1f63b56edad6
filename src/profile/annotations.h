/* The tags that tell how ART ran a frame, such as " [jit]". */
#ifndef PROFILE_ANNOTATIONS_H
#define PROFILE_ANNOTATIONS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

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
    FRAME_OTHER,
    FRAME_JAVA,
    FRAME_JNI_TRAMPOLINE,
};

enum frame_role annotation_role(enum annotation annotation, const char *name);

struct tagged_frame {
    uint32_t location; /* the one with the tag, or the plain one if it can have none */
    uint8_t role;
    uint8_t annotation;
};

/* Turns a callstack's frames, root first, into locations. `tagged` is indexed by frame. */
void annotation_tag_stack(const struct tagged_frame *tagged, uint32_t *frames, size_t depth);

#endif
