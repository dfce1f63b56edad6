#include "import/perfetto/counter_weights.h"

#include "import/perfetto/importer.h"

struct cpu_counter {
    struct cpu_counter_key {
        uint32_t sequence_serial;
        uint32_t event;
        uint32_t cpu;
    } key;
    uint64_t value;
};

bool counter_weights_add(struct importer *importer, const struct counter_reading *reading)
{
    struct deferred_packet row = {.epoch = COUNTER_READINGS_EPOCH,
                                  .time_ns = reading->sample.time_ns,
                                  .clock = NO_INDEX,
                                  .payload = {(const uint8_t *)reading, sizeof *reading},
                                  .order = reading->sample.time_ns};
    return recorder_row(importer->recorder, STORE_DEFERRED_PACKETS, &row, NULL);
}

static bool weigh(struct importer *importer, struct table *counters,
                  struct counter_reading *reading)
{
    struct perf_sample *sample = &reading->sample;
    struct cpu_counter_key key = {(uint32_t)reading->sequence_serial, sample->event, sample->cpu};
    bool is_first;
    struct cpu_counter *counter = table_intern(counters, &key, &is_first);
    if (!counter)
        return false;
    /* A counter that falls is that of a new recording. */
    uint64_t rise = reading->value - (reading->value >= counter->value ? counter->value : 0);
    counter->value = reading->value;
    /* Where the start was overwritten, the first rise is that of all the samples that were lost. */
    const struct trace_health *health = &importer->health;
    bool lost_start = health->chunks_overwritten > 0 || health->orphaned_packets > 0;
    sample->weight = is_first && lost_start ? 0 : (int64_t)saturating_sum(0, rise);
    return sample->callstack == NO_INDEX || recorder_sample(importer->recorder, sample);
}

bool counter_weights_finish(struct importer *importer)
{
    struct table counters = TABLE_OF(struct cpu_counter);
    struct scan scan = recorder_scan_deferred(importer->recorder, COUNTER_READINGS_EPOCH);
    bool ok = true;
    for (struct deferred_packet row; ok && scan_next(&scan, &row);) {
        struct counter_reading reading;
        memcpy(&reading, row.payload.data, sizeof reading);
        ok = weigh(importer, &counters, &reading);
    }
    table_free(&counters);
    return scan_end(&scan) && ok;
}
