#!/usr/bin/env bats
# info, top, leaks and diff.
# shellcheck disable=SC2154 # helpers.bash and `run` set these

load helpers

continuous=$testdata/demo-continuous.pftrace
single=$testdata/demo-single.pftrace
mixed=$testdata/mixed-heap-perf.pftrace
perf=$testdata/perf-demo.pftrace

# ask FILTER COMMAND...: what jq makes of the command's JSON, on one line.
ask() {
    "$t2p" "${@:2}" --json 2>/dev/null | jq -rc "$1" | paste -sd ' '
}

is() {
    [[ $1 == "$2" ]] || { printf 'wanted: %s\n   got: %s\n' "$2" "$1" && false; }
}

@test "leaks sorts the demo's functions by what they do" {
    "$t2p" leaks --json --symbols "$testdata/symbols" "$continuous" >leaks.json
    names() { jq -rc "[.heaps[0].$1[].function | sub(\"\\\\([^(]*$\"; \"\") | sub(\".*::\"; \"\")]" leaks.json; }
    is "$(names leaks)" '["leak_session_cache","grow_index"]'
    is "$(names suspects)" '[]'
    is "$(names transient)" '["transient_peak"]'
    is "$(names one_time)" '["build_tree","Grow","Grow"]'
    is "$(names churning)" '["scratch_buffer","handle_request","handle_request"]'
    jq -e '.heaps[0].leaks[0] | (.bytes_per_second / 1024000 - 1 | fabs) < 0.05 and .line == 61 and
        (.live_bytes | length == 11 and .[10] == 5120000)' leaks.json
    run -0 "$t2p" leaks --symbols "$testdata/symbols" "$continuous"
    contains "$output" "4.88 MiB  demo::cache::leak_session_cache(int) at demo.cc:61"
}

@test "leaks --fail-above trips on the fastest leak, in any unit" {
    run -3 "$t2p" leaks --fail-above 0 "$continuous"
    contains "$output" "over --fail-above 0"
    run -3 "$t2p" leaks --fail-above '900 KiB/s' "$continuous"
    run -3 "$t2p" leaks --fail-above 50MB/min "$continuous"
    run -0 "$t2p" leaks --fail-above 1.2M "$continuous"
    is "$(ask .failed leaks --fail-above 1k "$continuous")" true
    for rate in fast -1 1,000 5MB/week nan; do
        run -2 "$t2p" leaks --fail-above="$rate" "$continuous"
    done
}

@test "leaks plots each history, and shows the stacks that grow" {
    run -0 "$t2p" leaks --stacks 1 --symbols "$testdata/symbols" "$continuous"
    contains "$output" "▁▂▃▃▄▅▆▆▇██"
    contains "$output" "Stacks of search::grow_index(int)"
    is "$(ask '.conclusion, .heaps[0].spread, (.heaps[0].leaks[0].stacks[] | .last_bytes, .frames[1].function)' \
        leaks --stacks 3 "$continuous")" "leak null 5120000 demo::serve()"
    is "$(ask '.heaps[0].dumps | length' leaks --from 1.2s --to 4.8s "$continuous")" 7
    run -0 "$t2p" leaks --fail-above 0 --ignore 'leak_session|grow_index' "$continuous"
    contains "$output" "Verdict: nothing keeps growing"
}

@test "the gate does not pass a trace whose end is missing" {
    head -c -700 "$continuous" >cut.pftrace
    run -1 "$t2p" leaks --fail-above 1G cut.pftrace
    contains "$output" "Verdict: cannot tell"
    run -3 "$t2p" leaks --fail-above 1k cut.pftrace
    run -0 "$t2p" leaks cut.pftrace
}

@test "leaks says when it cannot judge, and the gate does not pass" {
    run -1 --separate-stderr "$t2p" leaks --fail-above 0 "$single"
    contains "$stderr" "with 1 dump, is not judged: too few dumps"
    is "$output" ""
    run -1 "$t2p" leaks "$perf"
    contains "$output" "it has perf samples"
}

@test "top shows live and allocated bytes of sites, not of the profiler" {
    is "$(ask '.tables[0].rows[0] | .function, .live_bytes, .allocated_bytes' top "$single")" \
        "demo::cache::leak_session_cache(int) 3072000 3072000"
    is "$(ask '.tables[0].rows[0].function' top --value alloc_space "$single")" "demo::transient_peak()"
    is "$(ask '.tables[0].rows[0].function' top --dump peak "$continuous")" "demo::transient_peak()"
    run -0 "$t2p" top --limit 1 "$single"
    contains "$output" "more; --value alloc_space"
    lacks "$output" RecordMalloc
}

@test "top's rows add up to the profile's totals, however they are grouped" {
    local by sums='.tables[] | [.total, (.rows | map(.live_bytes // .samples) | add)] |
        (.[0].live_bytes // .[0].samples), .[1]'
    live=$("$t2p" profile --dump last --format folded -o - "$mixed" | awk '{n += $NF} END {print n}')
    for by in site function library process; do
        is "$(ask "$sums" top --by "$by" "$mixed")" "$live $live 704 704"
    done
    is "$(ask "$sums" top --by thread "$mixed")" "704 704"
    is "$(ask '.tables | map(.rows | length)' top --by process "$testdata/two-processes.pftrace")" "[2]"
}

@test "--value chooses the profiles that have it" {
    is "$(ask '.tables[] | .kind, .ranked_by' top --value alloc_space "$mixed")" "heap allocated_bytes"
    is "$(ask '.tables[].kind' diff --value samples "$mixed" "$mixed")" perf
    run -1 "$t2p" top --value bytes "$mixed"
    contains "$output" "choose one of alloc_objects"
}

@test "top names the library that it passed, and --skip moves a site up" {
    run -0 "$t2p" top "$testdata/demo-stripped.pftrace"
    contains "$output" "search::AddPosting(int) via libsearch.so"
    contains "$output" "--symbols DIR"
    is "$(ask '.tables[0].rows[0].function' top --skip '^demo::cache::' "$single")" "demo::serve()"
    contains "$(ask '.warnings[]' top --skip nothing_like_it "$single")" "has no effect"
    run -2 "$t2p" top --skip '(' "$single"
}

@test "top --tree goes from the roots down" {
    is "$(ask '.tables[0].rows[3:6][] | .depth, .function' top --tree "$continuous")" \
        "3 main 4 demo::serve() 5 demo::cache::leak_session_cache(int)"
    run -0 "$t2p" top --tree --limit 3 "$continuous"
    contains "$output" "(4 more) demo::cache::leak_session_cache(int)"
    run -0 "$t2p" top --tree --dump 1 "$continuous"
    contains "$output" "no branch holds 1%; --value alloc_space"
}

@test "diff tells what was freed from what no longer runs" {
    row='.tables[0].rows[0] | .function, .live_bytes.change, .allocated_bytes.change'
    is "$(ask "$row" diff --base peak "$continuous")" "demo::transient_peak() -16777216 0"
    is "$(ask "$row" diff --base peak --dump first "$continuous" "$continuous")" \
        "demo::transient_peak() -16777216 -16777216"
    is "$(ask "$row" diff "$continuous")" "demo::cache::leak_session_cache(int) 5120000 5120000"
    times=$(ask '[.heaps[0].dumps[5, 10].timestamp_ns] | join(",")' info "$continuous")
    is "$(ask '.tables[0] | .before[0].dump, .after[0].dump' diff --timestamps "$times" "$continuous")" "6 11"
}

@test "diff matches two runs by names" {
    is "$(ask '.tables[0].rows[0] | .function, .live_bytes.change' diff "$single" "$continuous")" \
        "demo::cache::leak_session_cache(int) 2048000"
    run -0 "$t2p" diff "$single" "$mixed"
    contains "$output" "nothing changed"
    contains "$output" "the other trace has nothing like it"
    is "$(ask '.tables[0].total.samples.after' diff "$perf" - <"$mixed")" 704
}

@test "diff -o writes a profile that pprof reads, without the stacks that stayed" {
    run -0 "$t2p" diff -o change.pb.gz "$single" "$continuous"
    contains "$output" "+1.95 MiB"
    run -0 pprof -top -unit=B -nodefraction=0 change.pb.gz
    [[ $(grep leak_session_cache <<<"$output") == *" 2048000B "* ]]
    lacks "$output" build_tree
    "$t2p" diff --base peak -o - "$continuous" >back.pb.gz
    contains "$(pprof -top -unit=B back.pb.gz | grep transient_peak)" " -16777216B "
    cp "$continuous" mine.pftrace
    run -1 "$t2p" diff -o mine.pftrace "$single" mine.pftrace
    cmp mine.pftrace "$continuous"
}

@test "diff says when there is nothing to compare" {
    run -1 "$t2p" diff "$single"
    contains "$output" "only one dump"
    run -1 "$t2p" diff "$single" "$perf"
    run -1 "$t2p" diff --dump 12 "$continuous"
    contains "$output" "the last is dump 11"
}

@test "info gives the values that --dump and --timestamps take" {
    read -r number time live <<<"$(ask '.heaps[0].dumps[5] | .dump, .timestamp_ns, .live_bytes' info "$continuous")"
    is "$(ask '.tables[0].total.live_bytes' top --dump "$number" "$continuous")" "$live"
    is "$(ask '.tables[0].total.live_bytes' top --timestamps "$time" "$continuous")" "$live"
    run -0 "$t2p" info --dump peak "$continuous"
    [[ $(grep -c ' s  ' <<<"$output") == 1 && $output =~ \ 6\ +$time\ .*peak ]]
}

@test "info shows the event, the unnamed libraries and the unwinding times" {
    run -0 "$t2p" info "$mixed"
    contains "$output" "cpu-clock (500 Hz)"
    contains "$output" "heap dumps, 704 perf samples"
    contains "$output" "/usr/lib/x86_64-linux-gnu/libc.so.6"
    contains "$output" "< 32.0 us      734  ########################################"
}

@test "info works on traces that profile refuses" {
    run -0 "$t2p" info "$testdata/ring-buffer.pftrace"
    contains "$output" "2,584  100%  of them lack their callstack"
    contains "$output" "record with a larger buffer"
    contains "$(ask '.warnings[]' info "$testdata/rejected-concurrent.pftrace")" "concurrent session"
    echo "no trace" >notes.txt
    run -1 "$t2p" info notes.txt
}

@test "every command shows the trace's warnings, in JSON too" {
    head -c -700 "$continuous" >cut.pftrace
    for command in info top leaks diff; do
        warning=$(ask '.warnings[0]' "$command" cut.pftrace)
        contains "$warning" byte
        contains "$("$t2p" "$command" cut.pftrace 2>&1)" "$warning"
        run -1 "$t2p" "$command" --strict cut.pftrace
    done
}

@test "an option that does not apply is refused" {
    local call words
    for call in 'top --tree --by site' 'top --tree --skip x' 'top --by library --skip x' \
        'top --by thread --alloc' 'top --by file' 'top --limit x' 'leaks --dump 1' 'leaks --perf' \
        'info --limit 1' 'diff --perf' 'diff --no-gzip' 'diff -o - --json' 'diff --timestamps 1' \
        'diff --timestamps 1,2 --base 1' 'diff --base never'; do
        read -ra words <<<"$call"
        run -2 "$t2p" "${words[@]}" "$mixed"
    done
    run -2 "$t2p" diff - - <"$mixed"
}
