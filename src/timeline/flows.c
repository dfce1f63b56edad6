#include "timeline/flows.h"

enum {
    MAX_LABEL_BYTES = 1024 /* every step holds a copy of its slice's category and name */
};

/* The category and the name follow it. */
struct step_head {
    uint64_t place;
    int64_t ns;
    int32_t pid, tid;
    uint32_t step;
    uint32_t trace;
    uint32_t category_size, name_size;
};

static uint32_t label_size(struct span label)
{
    return label.size < MAX_LABEL_BYTES ? (uint32_t)label.size : MAX_LABEL_BYTES;
}

bool flows_add_steps(struct sorter *steps, struct span links, const struct chrome_event *slice,
                     uint64_t place, uint32_t trace)
{
    for (struct flow_link link; links.size > 0; links = span_after(links, sizeof link)) {
        memcpy(&link, links.data, sizeof link);
        struct step_head head = {place,
                                 slice->ns,
                                 slice->pid,
                                 slice->tid,
                                 (uint32_t)link.step,
                                 trace,
                                 label_size(slice->category),
                                 label_size(slice->name)};
        uint8_t *at = sorter_room(steps, sizeof head + head.category_size + head.name_size);
        if (!at)
            return false;
        memcpy(at, &head, sizeof head);
        at += sizeof head;
        memcpy(at, slice->category.data, head.category_size);
        at += head.category_size;
        memcpy(at, slice->name.data, head.name_size);
        sorter_commit(steps, link.id, at + head.name_size);
    }
    return true;
}

static struct step_head head_of(const uint8_t *step)
{
    struct step_head head;
    memcpy(&head, step, sizeof head);
    return head;
}

/* An arrow has the name of the slice that it leaves. */
static bool add_arrow(struct sorter *lines, struct buffer *line, uint64_t id, const uint8_t *from,
                      const uint8_t *to)
{
    struct step_head ends[2] = {head_of(from), head_of(to)};
    const uint8_t *category = from + sizeof *ends;
    for (size_t i = 0; i < COUNT_OF(ends); i++) {
        struct chrome_event event = {
            .phase = i == 0 ? 's' : 'f',
            .ns = ends[i].ns,
            .pid = ends[i].pid,
            .tid = ends[i].tid,
            .category = {category, ends[0].category_size},
            .name = {category + ends[0].category_size, ends[0].name_size},
            .id = id,
            .has_plain_id = true,
            .binds_to_enclosing = i == 1,
        };
        line->size = 0;
        chrome_event_append(line, &event);
        if (line->failed || !sorter_add(lines, ends[i].place, buffer_span(line)))
            return false;
    }
    return true;
}

bool flows_add_arrows(struct sorter *steps, struct sorter *lines)
{
    struct buffer last = {0}, line = {0}; /* `last` is empty while no flow is open */
    uint64_t flow = 0, arrows = 0;
    bool ok = sorter_rewind(steps);
    for (struct sorted_record record; ok && sorter_next(steps, &record); flow = record.key) {
        struct step_head head = head_of(record.bytes.data);
        if (record.key != flow || head.step == FLOW_STARTS ||
            (last.size > 0 && head_of(last.data).trace != head.trace))
            last.size = 0;
        /* A step at a slice's end belongs to its beginning, which can be the earlier of the two. */
        if (last.size > 0)
            ok = head_of(last.data).ns <= head.ns
                     ? add_arrow(lines, &line, arrows++, last.data, record.bytes.data)
                     : add_arrow(lines, &line, arrows++, record.bytes.data, last.data);
        if (head.step != FLOW_ARRIVES)
            last.size = 0;
        if (head.step == FLOW_STARTS || head.step == FLOW_PASSES)
            buffer_append(&last, record.bytes.data, record.bytes.size);
        ok = ok && !last.failed;
    }
    buffer_free(&last);
    buffer_free(&line);
    return ok && !steps->failed;
}
