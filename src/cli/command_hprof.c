/* hprof: writes a Java heap graph as an HPROF file. */
#include <inttypes.h>

#include "cli/command.h"
#include "cli/load.h"
#include "cli/output.h"
#include "output/hprof.h"
#include "profile/java_heap.h"
#include "profile/listing.h"

static bool check_one_graph(const struct selection *selection, struct error *error)
{
    const struct choice *choices = selection->choices.items;
    if (selection->choices.count == 1)
        return choices->first_dump == choices->last_dump ||
               fail(error, T2P_ERROR_NO_PROFILE,
                    "an HPROF file holds one Java heap, but several have this process and time; "
                    "choose one with --dump");
    struct listing pids = {0}, times = {0};
    for (size_t i = 0; i < selection->choices.count; i++) {
        listing_add(&pids, "%" PRIu32, choices[i].summary.pid);
        listing_add(&times, "%" PRId64, choices[i].summary.timestamp_ns);
    }
    bool is_by_pid = listing_count(&pids) > 1;
    error_record(error, T2P_ERROR_NO_PROFILE, 0,
                 "an HPROF file holds one Java heap, but %zu match; choose with %s (%s)",
                 selection->choices.count, is_by_pid ? "--pid" : "--timestamps",
                 listing_text(is_by_pid ? &pids : &times));
    listing_free(&pids);
    listing_free(&times);
    return false;
}

static bool write_graph(const struct selection *selection, const char *path, struct error *error)
{
    const struct trace *trace = selection->trace;
    const struct dump *dump = &trace->dumps.items[selection->choices.items[0].last_dump];
    struct java_heap heap;
    bool ok = java_heap_load(&heap, trace, dump, error);
    if (ok) {
        struct output output;
        ok = output_open(&output, path, error) &&
             hprof_write(&heap.graph, heap.rows.is_incomplete, dump->timestamp_ns, &output.sink,
                         error);
        ok = output_finish(&output, ok, error);
    }
    java_heap_free(&heap);
    uint32_t dump_count = trace->heaps.items[dump->heap].dump_count;
    if (ok && dump_count > 1)
        say_note("wrote dump %" PRIu32 " of %" PRIu32 ", taken at %" PRId64 " ns", dump->number,
                 dump_count, dump->timestamp_ns);
    return ok;
}

static enum exit_status run_hprof(const struct call *call, const struct t2p_options *given)
{
    const char *path = call_operand(call, 1);
    struct error error = {0};
    if (!output_check(path, OUTPUT_BINARY, call, 1, &error))
        return say_error(NULL, &error);

    struct t2p_options options = *given;

    if (options.dump == T2P_DUMP_ALL && options.timestamp_count == 0)
        options.dump = T2P_DUMP_LAST;
    struct t2p_converter *converter;
    enum exit_status status =
        load_java_heaps(call_operand(call, 0), &options, CONVERTER_READ, &converter);
    if (status == EXIT_DONE && !converter_select(converter))
        status = say_error(NULL, &converter->error);
    if (status == EXIT_DONE && !(check_one_graph(&converter->selection, &error) &&
                                 write_graph(&converter->selection, path, &error)))
        status = say_error(NULL, &error);
    t2p_converter_destroy(converter);
    return status;
}

const struct command command_hprof = {
    .name = "hprof",
    .operands = "[TRACE [FILE]]",
    .summary = "write a Java heap graph as HPROF, for MAT, Android Studio and VisualVM",
    .most_operands = 2,
    .options = OPTION(PID) | OPTION(PROCESS) | OPTION(DUMP) | OPTION(TIMESTAMPS) |
               OPTION(PROGUARD_MAP) | LOADING_OPTIONS,
    .run = run_hprof,
};
