/* The frames, sites and threads that a report mentions, numbered as they are first mentioned, so
 * that what is folded away takes no room. */
#ifndef REPORT_NAMES_H
#define REPORT_NAMES_H

#include "analysis/sites.h"
#include "output/json.h"

/* As in page/data.js. */
enum frame_flag {
    FRAME_INLINED = 1,
    FRAME_HIDEABLE = 2, /* the profiler's or the runtime's */
    FRAME_FOLDED = 4,
    FRAME_GROUP = 8, /* a process or a thread */
    FRAME_UNNAMED = 16,
};

/* One function of a stack. Text is in the dictionary's strings. */
struct report_frame {
    uint32_t name;
    uint32_t file;
    uint32_t line;
    uint32_t library;
    uint32_t flags;
    uint32_t tid; /* tells apart the threads that share a name; else 0 */
};

struct names {
    struct sites *sites;
    struct table frames;     /* all that were met; the first stands for what is folded */
    uint32_t *frame_of_line; /* by the dictionary's lines; 0 until it is asked for */
    /* These hold the indexes of what is mentioned. */
    struct table shown_frames;
    struct table shown_sites;
    struct table shown_threads;
};

enum {
    FOLDED_FRAME = 0
};

/* Like every function here, false if memory runs out. Free the names even then. */
bool names_init(struct names *names, struct sites *sites);
void names_free(struct names *names);

/* `line` counts the location's lines from the innermost. */
bool names_frame_of_line(struct names *names, uint32_t location, uint32_t line, uint32_t *frame);
bool names_frame_of_process(struct names *names, uint32_t process, uint32_t *frame);
bool names_frame_of_thread(struct names *names, uint32_t thread, uint32_t *frame);

/* Writes the page's number for an index, or -1 for NO_INDEX. `shown` is one of the three tables. */
bool names_mention(struct table *shown, uint32_t index, struct json *json, const char *key);

/* Writes the frames, strings, sites and threads of page/data.js's Index. */
bool names_write(const struct names *names, struct json *json);

#endif
