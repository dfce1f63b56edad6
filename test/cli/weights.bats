#!/usr/bin/env bats
# Weights and events in top, diff, info and pprof files.
# shellcheck disable=SC2154 # the helpers and bats set these

load helpers

counters=$root/test/fuzz/seeds/trace/counters
clock=$testdata/perf-demo.pftrace
two_events=$testdata/burn/burn-two-events.perf.data.zst

# tables COMMAND FILTER [ARGUMENT]...
tables() {
    "$t2p" "$1" --json --quiet "${@:3}" | jq -c "[.tables[] | $2]"
}

@test "one sample of 10,000 page faults ranks above three of 1" {
    [[ $(tables top '.rows[] | [.function, .samples, .weight]' --event page-faults "$counters") == \
        '[["heavy",1,10000],["light",3,3]]' ]]
    [[ $(tables top '.rows[0].function' --event page-faults --value samples "$counters") == '["light"]' ]]
}

@test "each event has its table, in its unit" {
    [[ $(tables top '[.event, .weight_unit, .total.weight]' "$counters") == \
        '[["page-faults","count",10003],["alloc","bytes",4096]]' ]]
    [[ $("$t2p" info --json "$counters" | jq -c '[.perf_events[] | [.samples, .weight]]') == '[[4,10003],[1,4096]]' ]]
    [[ $("$t2p" query --csv --event alloc "$counters" "SELECT cpu, weight FROM perf_samples" | tail -1) == 3,4096* ]]
    [[ $(tables top .total.samples --event cpu-clock "$two_events") == '[613]' ]]
}

@test "a clock shows CPU time beside the count" {
    run -0 "$t2p" top "$clock"
    contains "$output" "SAMPLES  SHARE  CPU TIME"
    [[ $(tables top '[.ranked_by, .total.samples, .total.weight]' "$clock") == '[["samples",709,1418000000]]' ]]
    [[ $(tables top .ranked_by --weights "$clock") == '["weight"]' ]]
}

@test "a clock's profile has the weight and the period only with --weights" {
    "$t2p" profile -o plain.pb.gz "$clock"
    "$t2p" profile --weights -o weighed.pb.gz "$clock"
    pprof -raw plain.pb.gz | grep -qx 'samples/count\[dflt\]'
    run -0 pprof -raw weighed.pb.gz
    contains "$output" "samples/count cpu/nanoseconds[dflt]"
    contains "$output" $'PeriodType: cpu nanoseconds\nPeriod: 2000000'
}

@test "-o names the events to choose from" {
    run -1 "$t2p" profile -o one.pb.gz "$counters"
    contains "$output" "--event (page-faults, alloc)"
    "$t2p" profile --event alloc -o one.pb.gz "$counters"
}

@test "diff compares two clocks by time, whatever their rates and names" {
    [[ $(tables diff '[.ranked_by, .total.weight.before, .total.weight.after]' "$clock" "$two_events") == \
        '[["weight",1418000000,614844517]]' ]]
    run -3 "$t2p" diff --fail-above 100ms "$two_events" "$clock"
    [[ $output != *"do not compare"* ]]
}

@test "diff does not subtract page faults from time" {
    run -0 "$t2p" diff --perf "$counters" "$counters"
    [[ $(grep -c '^before:' <<<"$output") == 2 ]]
    "$t2p" profile --event page-faults -o faults.pb.gz "$counters"
    [[ $(tables diff '.total | keys' faults.pb.gz "$clock") != *weight* ]]
    run -1 "$t2p" diff --fail-above 5% faults.pb.gz "$clock"
    contains "$output" "their counts do not compare"
}
