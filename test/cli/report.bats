#!/usr/bin/env bats
# The report command. test/report/ tests the page that it writes.
# shellcheck disable=SC2154 # helpers.bash and bats set these

load helpers

# Prints the JSON that report.html holds under an id.
data() {
    sed -n "s|^<script type=\"text/plain\" id=\"$1\">\(.*\)</script>\$|\1|p" report.html | base64 -d | gunzip
}

@test "a file, standard output and any number of jobs give the same page" {
    run -0 "$t2p" report "$testdata/mixed-heap-perf.pftrace" -o report.html
    [[ $(tail -n 1 report.html) == "</html>" ]]
    "$t2p" report --jobs 1 "$testdata/mixed-heap-perf.pftrace" | cmp - report.html
    "$t2p" report -o report.html <"$testdata/demo-single.pftrace"
    [[ $(data index | jq -r '.files[]') == "standard input" ]]
}

@test "stacks and sites add up to the totals of every recording" {
    local trace count
    for trace in "$testdata"/*.pftrace; do
        [[ $trace != *rejected* && $trace != *ring-buffer* ]] || continue
        "$t2p" report "$trace" -o report.html
        data index >index.json
        count=$(jq '.datasets | length' index.json)
        ((count > 0))
        while ((count-- > 0)); do
            data "dataset-$count" | jq -e --slurpfile index index.json --argjson n "$count" '
                $index[0].datasets[$n] as $dataset
                | ($dataset.totals | if $dataset.kind == "perf" then add else last end) as $total
                | [.tree.stacks, .sites | .cells[$dataset.shown] | add] == [$total, $total]'
        done
    done
}

@test "the findings are those of leaks, and follow --skip" {
    local words=("$testdata/demo-continuous.pftrace" --symbols "$testdata/symbols")
    # shellcheck disable=SC2016
    local names='. as $all | .leaks.findings.leak.listed[] | $all.strings[$all.sites[.site][0]]'
    "$t2p" report "${words[@]}" -o report.html
    [[ $(data index | jq -r "$names") == demo::cache::leak_session_cache*search::grow_index* ]]
    "$t2p" report "${words[@]}" --skip leak_session -o report.html
    [[ $(data index | jq -r "$names") == demo::serve*search::grow_index* ]]
}

@test "filters choose the datasets" {
    "$t2p" report "$testdata/mixed-heap-perf.pftrace" --perf -o report.html
    [[ $(data index | jq -c '[.datasets[].kind]') == '["perf"]' ]]
    "$t2p" report "$testdata/two-processes.pftrace" -o report.html
    local pid
    pid=$(data index | jq '.datasets[1].pid')
    "$t2p" report "$testdata/two-processes.pftrace" --pid "$pid" -o report.html
    [[ $(data index | jq -c '[.datasets[].pid]') == "[$pid]" ]]
}

@test "--focus and --ignore leave the totals of top" {
    local words=("$testdata/demo-continuous.pftrace" --symbols "$testdata/symbols" --focus serve --ignore grow_index)
    "$t2p" report "${words[@]}" -o report.html
    [[ $(data index | jq '.datasets[0].totals | last') == $("$t2p" top "${words[@]}" --json | jq '.tables[0].total.live_bytes') ]]
}

@test "a comparison has the totals and the rows of diff" {
    local pair
    for pair in "demo-single.pftrace demo-continuous.pftrace" "perf-demo-stripped.pftrace perf-demo.pftrace" \
        "java/screens-before.pftrace.zst java/screens-after.pftrace.zst"; do
        set -- "$testdata/${pair% *}" "$testdata/${pair#* }"
        "$t2p" report "$@" -o report.html
        data index >index.json
        "$t2p" diff "$@" --json --limit 0 >diff.json
        data dataset-0 | jq -e --slurpfile index index.json --slurpfile diff diff.json '
            $diff[0].tables[0] as $table
            | $index[0].datasets[0].totals == [$table.total[$table.ranked_by] | .before, .after]
              and (.diffRows | length) == $table.row_count'
    done
}

@test "the dominator tree holds the whole Java heap" {
    "$t2p" report "$testdata/java/screens-after.hprof.zst" -o report.html
    [[ $(data dataset-0 | jq '.dominators.stacks.cells[1] | add') == $(data index | jq '.datasets[0].totals[0]') ]]
}

@test "the page holds the warnings that are said" {
    run -0 "$t2p" report "$testdata/buffer-overrun.pftrace" -o report.html
    contains "$output" "warning: $(data index | jq -er '.warnings[0]')"
}

@test "the warnings of a comparison name their side, and not its folder" {
    run -0 "$t2p" report "$testdata/demo-single.pftrace" "$testdata/buffer-overrun.pftrace" -o report.html
    data index | jq -e 'any(.warnings[]; test("^after: .*overr"))'
    [[ $(data index) != *"$testdata"* ]]
}

@test "a failure leaves an earlier report and the trace as they were" {
    echo earlier >report.html
    cp "$testdata/demo-single.pftrace" trace.pb
    run -1 "$t2p" report trace.pb --pid 1 -o report.html
    run -1 "$t2p" report "$testdata/rejected-concurrent.pftrace" -o report.html
    run -2 "$t2p" report trace.pb --skip '(' -o report.html
    run -2 "$t2p" report trace.pb --dump 1 -o report.html
    run ! "$t2p" report trace.pb -o trace.pb
    run ! "$t2p" report "$testdata/demo-single.pftrace" trace.pb -o trace.pb
    run -1 "$t2p" report trace.pb "$testdata/perf-demo.pftrace" -o report.html
    run -1 "$t2p" report trace.pb -o /dev/full
    [[ $(<report.html) == earlier && $(ls -A) == $'report.html\ntmp\ntrace.pb' ]]
    cmp trace.pb "$testdata/demo-single.pftrace"
}

@test "a terminal is not filled with the page" {
    run -2 script -qec "'$t2p' report '$testdata/demo-single.pftrace'" /dev/null
    contains "$output" "-o report.html"
}
