/* info: what a trace holds, and how far it can be trusted. */
#include "cli/command.h"
#include "cli/inventory.h"

static enum exit_status run_info(const struct call *call, const struct t2p_options *options)
{
    struct answer answer;
    struct inventory inventory = {0};
    struct source *source;
    bool ok = answer_begin(&answer, call, SIZE_MAX) && (source = answer_read(&answer, options)) &&
              inventory_take(&inventory, &answer, source);
    if (ok && answer.json)
        inventory_print_json(&inventory, answer.json);
    else if (ok)
        inventory_print_text(&inventory, &answer);
    inventory_free(&inventory);
    return answer_finish(&answer, ok);
}

const struct command command_info = {
    .name = "info",
    .operands = "[TRACE]",
    .summary = "list a trace's processes, heaps and dumps, and its health",
    .most_operands = 1,
    .options = FILTER_OPTIONS | NAMING_OPTIONS | LOADING_OPTIONS | OPTION(JSON),
    .run = run_info,
};
