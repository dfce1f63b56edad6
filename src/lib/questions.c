#include "lib/questions.h"

#include "output/diff.h"
#include "output/inventory.h"
#include "output/leaks.h"
#include "output/top.h"
#include "output/why.h"

static void take_gate(const struct asking *asking, struct gate *gate)
{
    *asking->gate = *gate;
    *gate = (struct gate){0};
}

static bool answer_inventory(const struct asking *asking)
{
    struct inventory inventory = {0};
    bool ok = inventory_find(&inventory, &asking->converter->trace, asking->request,
                             asking->warnings, asking->error);
    if (ok && asking->json)
        inventory_write_json(&inventory, asking->json);
    else if (ok)
        inventory_write_text(&inventory, asking->page);
    inventory_free(&inventory);
    return ok;
}

static bool answer_top(const struct asking *asking)
{
    struct top top = {0};
    bool ok =
        top_find(&top, &asking->converter->trace, asking->request, asking->warnings, asking->error);
    if (ok && asking->json)
        top_write_json(&top, asking->json);
    else if (ok)
        top_write_text(&top, asking->page);
    take_gate(asking, &top.gate);
    top_free(&top);
    return ok;
}

static bool answer_leaks(const struct asking *asking)
{
    struct leak_search leaks = {0};
    bool ok = leak_search_find(&leaks, &asking->converter->trace, asking->request, asking->warnings,
                               asking->error) &&
              leak_search_check(&leaks, asking->error);
    if (ok && asking->json)
        leaks_write_json(&leaks, asking->json);
    else if (ok)
        leaks_write_text(&leaks, asking->page);
    take_gate(asking, &leaks.gate);
    leak_search_free(&leaks);
    return ok;
}

static bool write_difference(const struct asking *asking, const struct profile *profile)
{
    struct sink sink = {asking->question->write, asking->question->write_context, "the profile"};
    struct pprof_writer writer = {0};
    bool ok = pprof_write(&writer, profile, !(asking->request->filter.flags & T2P_NO_GZIP), &sink,
                          &asking->converter->workers, asking->error);
    pprof_writer_free(&writer);
    return ok;
}

static bool answer_diff(const struct asking *asking)
{
    struct diff diff = {0};
    bool ok = diff_find(&diff, &asking->converter->trace, asking->request, asking->warnings,
                        asking->error) &&
              (!asking->request->wants_profile || write_difference(asking, &diff.profile.profile));
    if (ok && asking->json)
        diff_write_json(&diff, asking->json);
    else if (ok)
        diff_write_text(&diff, asking->page);
    take_gate(asking, &diff.gate);
    diff_free(&diff);
    return ok;
}

static bool answer_why(const struct asking *asking)
{
    struct why why = {0};
    bool ok =
        why_find(&why, &asking->converter->trace, asking->request, asking->warnings, asking->error);
    if (ok && asking->json)
        why_write_json(&why, asking->json);
    else if (ok)
        why_write_text(&why, asking->page);
    take_gate(asking, &why.gate);
    why_free(&why);
    return ok;
}

#define AMOUNTS (DIMENSION_NONE | DIMENSION_BYTES | DIMENSION_NANOSECONDS | DIMENSION_SHARE)
#define AMOUNTS_HELP "a size, a time, a share or a count, such as 2MiB, 300ms, 5% or 1000"

static const struct question_type question_types[] = {
    {"info", .answer = answer_inventory},
    {"top", PART_ROWS | PART_SHAPE | PART_SORT, 20, AMOUNTS, AMOUNTS_HELP, top_prepare, answer_top},
    {"leaks", PART_ROWS | PART_STACKS, 10,
     DIMENSION_NONE | DIMENSION_BYTES | DIMENSION_BYTES_PER_SECOND,
     "bytes a second, such as 0, 50000, 64KiB/s or 10MB/min", leak_search_prepare, answer_leaks},
    {"diff", PART_ROWS | PART_SHAPE | PART_COMPARISON, 20, AMOUNTS, AMOUNTS_HELP, diff_prepare,
     answer_diff},
    {"why", PART_ROWS | PART_CLASS, 10, DIMENSION_NONE, "a number of instances, such as 0 or 1",
     why_prepare, answer_why},
};

const struct question_type *question_type_of(const char *command)
{
    for (size_t i = 0; command && i < COUNT_OF(question_types); i++) {
        if (strcmp(command, question_types[i].command) == 0)
            return &question_types[i];
    }
    return NULL;
}
