#!/usr/bin/env bats
# The gates of top and diff, and the options that go one level deeper.
# shellcheck disable=SC2154 # helpers.bash and bats set these

load helpers

continuous=$testdata/demo-continuous.pftrace
single=$testdata/demo-single.pftrace
perf=$testdata/perf-demo.pftrace

# ask FILTER ARGUMENT...: what jq makes of the command's JSON.
ask() {
    local filter=$1
    shift
    "$t2p" "$@" --json | jq -r "$filter"
}

@test "diff --fail-above says which row grew, or that the total did" {
    run -3 "$t2p" diff --fail-above '2 MiB' "$continuous"
    contains "${lines[-1]}" "grew by 4.88 MiB in demo::cache::leak_session_cache(int)"
    run -3 "$t2p" diff --fail-above 5730447 --limit 1 "$continuous"
    contains "${lines[-1]}" "grew by 5.46 MiB in all"
    run -0 "$t2p" diff --fail-above 5730448 "$continuous"
    run -3 "$t2p" diff --fail-above 5% "$single" "$continuous"
    run -0 "$t2p" diff --fail-above 5% "$continuous" "$single"
    run -3 "$t2p" diff --tree --fail-above 2MiB -o change.pb.gz "$continuous"
    [ -s change.pb.gz ]
    [ "$(ask '"\(.failed) \(.verdict)"' diff --fail-above 0 "$continuous")" = "true tripped" ]
}

@test "top --fail-above is a budget for the total, for a part, or for a row's share" {
    run -3 "$t2p" top --fail-above 5MB "$continuous"
    contains "${lines[-1]}" "live_bytes is 5.46 MiB in all"
    run -0 "$t2p" top --fail-above 1MB --ignore leak_session "$continuous"
    run -3 "$t2p" top --fail-above 60% "$perf"
    contains "${lines[-1]}" "demo::hash_passwords(int) has 61.8%"
    run -0 "$t2p" top --fail-above 62% "$perf"
    run -2 "$t2p" top --fail-above 1MB/min "$continuous"
}

@test "a gate that has nothing to judge does not pass" {
    run -1 "$t2p" top --fail-above 1MB "$perf"
    contains "$output" "no table is ranked in the unit"
    run -1 "$t2p" top --fail-above 1GB --focus misspelt "$continuous"
    contains "$output" "cannot tell: --focus matches no frame"
    run -1 "$t2p" diff --fail-above 1GB --focus misspelt "$continuous"
    [ "$(ask .verdict top --fail-above 1MB "$perf")" = undecided ]
}

@test "a cut trace can trip a gate, but cannot pass it" {
    head -c -100 "$continuous" >cut.pftrace
    run -1 "$t2p" top --fail-above 1GB cut.pftrace
    contains "${lines[-1]}" "cannot tell: pid 23501: its last dump is unfinished"
    run -1 "$t2p" diff --fail-above 1GB cut.pftrace "$continuous"
    contains "${lines[-1]}" "cannot tell: cut.pftrace: "
    run -3 "$t2p" top --fail-above 1MB cut.pftrace
    head -c -100 "$perf" >cut.pftrace
    run -1 "$t2p" top --fail-above 1h cut.pftrace
}

@test "--focus and --ignore leave what pprof's leave" {
    "$t2p" profile --dump last -o all.pb.gz "$continuous"
    local pattern
    for pattern in focus=leak_session ignore=leak_session 'focus=libsearch|build_tree'; do
        "$t2p" profile --dump last "--$pattern" -o part.pb.gz "$continuous"
        diff <(pprof -traces -symbolize=none "-$pattern" all.pb.gz | sed -n '/^---/,$p' | sort) \
            <(pprof -traces -symbolize=none part.pb.gz | sed -n '/^---/,$p' | sort)
    done
    contains "$(pprof -comments part.pb.gz)" "focus: libsearch|build_tree"
    [ "$(ask '.tables[0].total.live_bytes' top --focus leak_session "$continuous")" = 5120000 ]
    [ "$(ask '.tables[0].total.samples' top --focus serve --ignore hash_ "$perf")" = 12 ]
    run -1 "$t2p" profile --focus misspelt "$continuous"
    contains "$output" "matches no frame"
    run -0 "$t2p" top --ignore misspelt "$continuous"
    contains "$output" "--ignore 'misspelt' matches no frame"
}

@test "top --callers goes up from a function, and --sort total ranks with callees" {
    run -0 ask '.tables[0].rows[:3][] | "\(.depth) \(.function) \(.samples)"' \
        top --callers hash_passwords "$perf"
    [ "$output" = $'0 demo::hash_passwords(int) 438\n1 demo::serve() 438\n2 main 438' ]
    run -0 "$t2p" top --callers misspelt "$perf"
    contains "$output" "no function matches --callers"
    [ "$(ask '[.tables[0].rows[].with_callees] | . == (sort | reverse) and .[0] == 709' \
        top --sort total "$perf")" = true ]
    run -2 "$t2p" top --sort total --by thread "$perf"
}

@test "a limit keeps the first rows of the whole ranking" {
    local trace rows
    for trace in "$continuous" "$perf"; do
        for rows in 1 3; do
            diff <(ask ".tables[0].rows[:$rows]" top "$trace") \
                <(ask '.tables[0].rows' top --limit "$rows" "$trace")
        done
    done
}

@test "a pattern may be spelt as for pprof" {
    for pattern in '(?i)LEAK_SESSION' '(?:leak|lose)_session' '[\w]+_session_cache' '[^]\d]_session_\D' \
        '[[:alpha:]\s]_session'; do
        [ "$(ask '.tables[0].total.live_bytes' top --focus "$pattern" "$continuous")" = 5120000 ]
    done
    [ "$(ask '.tables[0].total.live_bytes' top --focus 'Pool<char, \d+ul>' "$continuous")" = 32768 ]
    [ "$(ask '.tables[0].total.live_bytes' top --focus 'buil\d_tree|buil\\d' "$continuous")" = 0 ]
}

@test "a tree can hide runtime frames, and show a difference" {
    contains "$("$t2p" top --tree "$perf")" __libc_start_main
    run -0 "$t2p" top --tree --hide-runtime --skip '^main$' "$perf"
    lacks "$output" __libc_start_main
    lacks "$output" " main"
    lacks "$output" "[libc.so.6]"
    contains "$output" "demo::hash_passwords"
    [ "$(ask '.tables[0].rows[] | select(.function // "" | test("leak_session")) | .live_bytes.change' \
        diff --tree "$continuous")" = 5120000 ]
}

@test "--from and --to choose among dumps, however the time is spelt" {
    local dumps='[.heaps[0].dumps[].dump] | "\(first)-\(last)"' range time
    range=$(ask "$dumps" info --from 1s --to 2.5s "$continuous")
    [[ $range == 2-* && $range != 2-11 ]]
    for time in '2.5 s' 2500ms '2.5 Seconds' 2s500ms; do
        [ "$(ask "$dumps" info --from 1s --to "$time" "$continuous")" = "$range" ]
    done
    [ "$(ask '.tables[0] | "\(.before[0].dump)-\(.after[0].dump)"' \
        diff --from 1s --to 2.5s "$continuous")" = "$range" ]
    [ "$(ask '.tables[0].profiles[0].dump' top --to 2.5s "$continuous")" = "${range#*-}" ]
    run -0 "$t2p" profile --from 1s --to 2.5s --print-paths "$continuous"
    [ "${#lines[@]}" = $((${range#*-} - 1)) ]
    run -1 "$t2p" top --from 1min "$continuous"
    contains "$output" "the dumps were taken from"
}

@test "--quiet drops warnings and advice, but not errors" {
    run -0 --separate-stderr "$t2p" top --tree --ignore misspelt "$perf"
    [ "${#stderr_lines[@]}" = 2 ]
    run -0 --separate-stderr "$t2p" top -q --tree --ignore misspelt "$perf"
    [ -z "$stderr" ]
    run -1 "$t2p" top --quiet --pid 1 "$perf"
    contains "$output" error:
}

@test "each option that an error offers can be followed" {
    local trace call hint followed=0
    for trace in "$perf" "$single"; do
        for call in leaks diff 'top --by thread' 'top --value alloc_space' 'top --value samples' \
            'top --heap libc.malloc' 'top --tid 1' 'top --java-heap' 'profile --merge' \
            'profile --per-interval' 'profile --java-heap' java_heap_profile "diff --base 1 $perf"; do
            # shellcheck disable=SC2086 # a call is several words
            for hint in $("$t2p" $call "$trace" 2>&1 >/dev/null | grep -oP '\(\K--[a-z-]+(?=\))'); do
                run -0 "$t2p" $call "$hint" "$trace"
                followed=$((followed + 1))
            done
        done
    done
    ((followed >= 4))
    run -1 "$t2p" diff "$perf"
    contains "$output" "only between two traces"
}

@test "info's JSON has the perf guardrail" {
    [ "$(ask .statistics.perf_guardrail_ns info "$perf")" = 0 ]
}
