/* The frames of a report: one for each function and line of a stack, in terms that belong to no
 * trace, so that two traces can share them. */
#ifndef REPORT_FRAMES_H
#define REPORT_FRAMES_H

#include "analysis/sites.h"

/* As in page/data.js. */
enum frame_flag {
    FRAME_INLINED = 1,
    FRAME_HIDEABLE = 2, /* the profiler's or the runtime's */
    FRAME_FOLDED = 4,
    FRAME_GROUP = 8, /* a process or a thread */
    FRAME_UNNAMED = 16,
};

/* Text is in the frames' own pool, where 0 is "". */
struct report_frame {
    struct frame_identity {
        uint32_t name, library, file, line, flags;
    } key;
    uint32_t library;  /* the key's, but a comparison's keys have none */
    uint32_t function; /* the frame that stands for its function, as `top` counts functions */
};

enum {
    FOLDED_FRAME = 0
};

struct frames {
    struct string_pool text;
    struct table table;
    /* For a comparison: libraries, lines and inlining differ from build to build. */
    bool match_by_name;
    struct buffer scratch;
};

/* Remembers the frames of one trace's locations. Each array holds 0 until it is asked. */
struct frame_cache {
    struct frames *frames;
    struct sites *sites;
    uint32_t *of_location; /* only of one that has a name and no inlined function */
    uint32_t *of_line;
    uint32_t *of_function; /* the latest frame of each of the dictionary's */
    uint32_t *of_text;     /* by the dictionary's strings */
};

/* Like every function here, false if memory runs out. Free them even then. */
bool frames_init(struct frames *frames, bool match_by_name);
void frames_free(struct frames *frames);

/* The frame that stands for a function of a stack that was met, or NO_INDEX. */
uint32_t frames_find_function(const struct frames *frames, const struct site_names *function);

bool frame_cache_init(struct frame_cache *cache, struct frames *frames, struct sites *sites);
void frame_cache_free(struct frame_cache *cache);

/* `line` counts the location's lines from the innermost. */
bool frame_of_line(struct frame_cache *cache, uint32_t location, uint32_t line, uint32_t *frame);

/* These give NO_INDEX if the input tells nothing of the thread or of its process. */
bool frame_of_process(struct frame_cache *cache, uint32_t thread, uint32_t *frame);
bool frame_of_thread(struct frame_cache *cache, uint32_t thread, uint32_t *frame);

static inline const struct report_frame *frames_at(const struct frames *frames, uint32_t frame)
{
    return table_at(&frames->table, frame);
}

static inline const char *frames_text(const struct frames *frames, uint32_t text)
{
    return string_pool_text(&frames->text, text);
}

#endif
