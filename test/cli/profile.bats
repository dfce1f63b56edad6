#!/usr/bin/env bats
# The profile command: its options, where its files go, and what pprof makes of them.
# shellcheck disable=SC2154 # helpers.bash and bats set these

load helpers

@test "pprof opens a real trace's profile without a warning" {
    run -0 --separate-stderr "$t2p" profile "$testdata/demo-single.pftrace"
    [[ $output == "Wrote profiles to $TMPDIR/heap_profile-"* && -z $stderr ]]
    run -0 --separate-stderr pprof -top -cum -unit=B "${output##* }"/*.pb.gz
    contains "$output" "Type: Unreleased malloc size"
    contains "$output" "demo::cache::leak_session_cache"
    [[ -z $stderr ]]
}

@test "a pipe gives the bytes that a file gives, with options anywhere" {
    "$t2p" profile "$testdata/two-processes.pftrace" --output-dir file
    "$t2p" --output-dir=dash profile - <"$testdata/two-processes.pftrace"
    dd if="$testdata/two-processes.pftrace" bs=100 status=none | "$t2p" -j1 profile --output-dir pipe
    diff -r file dash
    diff -r file pipe
    [[ $(find file -type f | wc -l) == 7 ]]
}

@test "--print-paths feeds xargs" {
    run -0 "$t2p" profile --pid 23739 --heap demo.arena --dump last --print-paths --output-dir out/ \
        "$testdata/custom-heap.pftrace"
    [[ $output == out/heap_dump.1.23739.demo.arena.pb.gz ]]
    xargs go tool pprof -top <<<"$output" | grep -q "Type: Unreleased size"
}

@test "--pid takes lists as people type them" {
    local pids
    for pids in 23559,23562 "23562 23559" $'23559\n23562' "23559, 23562," 0; do
        run -0 "$t2p" profile --pid "$pids" --dump 1 --print-paths "$testdata/two-processes.pftrace"
        [[ ${#lines[@]} == 2 ]]
    done
}

@test "-o writes the one profile, or says how to choose" {
    run -1 "$t2p" profile -o one.pb.gz "$testdata/two-processes.pftrace"
    contains "$output" "7 match; choose with --pid (23562, 23559); --dump"
    [[ ! -e one.pb.gz ]]
    "$t2p" profile --pid 23559 --dump peak -o one.pb.gz "$testdata/two-processes.pftrace"
    "$t2p" profile --pid 23559 --dump peak -o - "$testdata/two-processes.pftrace" | cmp - one.pb.gz
    "$t2p" profile --pid 23559 --dump peak -o=one.pb "$testdata/two-processes.pftrace"
    gzip -dc one.pb.gz | cmp - one.pb
}

@test "a terminal is neither read nor given a profile" {
    local name
    for name in - /dev/stdout /dev/tty; do
        run -2 script -qec "'$t2p' profile -o $name '$testdata/demo-single.pftrace'" /dev/null
        contains "$output" "not written to a terminal"
    done
    run -2 script -qec "'$t2p' profile" /dev/null
    contains "$output" "give the path of a trace"
}

@test "long work shows progress on a terminal and nowhere else" {
    local slow="{ sleep 0.5; cat '$testdata/demo-single.pftrace'; } | '$t2p' profile"
    run -0 script -qec "$slow" /dev/null
    contains "$output" "Reading"
    run -0 --separate-stderr sh -c "$slow"
    [[ -z $stderr ]]
}

@test "a wrong call is named, and exits 2" {
    local call words
    while IFS='|' read -r call message; do
        read -ra words <<<"$call"
        run -2 "$t2p" "${words[@]}" "$testdata/demo-single.pftrace"
        contains "$output" "$message"
    done <<'END'
profile --bogus|unknown option --bogus
profile --no-gz|did you mean --no-gzip
profile -output=a.pb|did you mean --output=a.pb
profile -java-heap|did you mean --java-heap
profile -o=|needs a value
profile --pid 1 2|too many after '2'
profile --pid 12x|whole number
profile --pid 4294967296|from 0 to 4294967295
profile --dump 0|from 1
profile --dump middle|first, last, peak
profile --heap --alloc|--heap needs a value
profile --heap a --heap b|given twice
profile --from 2.5|2.5s
profile --from 2s --to 1s|earlier
profile --jobs 0|from 1
profile --sample-names rust|perfetto or go
profile --value samples|--format folded
profile --alloc --tid 1|perf samples
profile --json|does not apply to profile
profile -o a --output-dir b|do not go together
profile other.pftrace|one word too many
convert|unknown command
END
    [[ -z $(ls tmp) ]]
}

@test "--help lists the commands and each command's options" {
    run -0 "$t2p" --help
    contains "$output" "decompress_packets"
    run -0 "$t2p" java_heap_profile -h
    contains "$output" "--proguard-map"
    lacks "$output" "--tid"
    run -0 "$t2p" --version
    [[ $output =~ ^trace_to_text\ [0-9]+\.[0-9]+\.[0-9]+$ ]]
}

@test "with nothing to write it says why and leaves no folder" {
    run -1 "$t2p" profile "$testdata/rejected-concurrent.pftrace"
    contains "$output" "concurrent"
    run -1 "$t2p" profile --output-dir out "$testdata/ring-buffer.pftrace"
    contains "$output" "ring buffer"
    run -1 "$t2p" profile missing.pftrace
    contains "$output" "missing.pftrace: cannot open it: No such file"
    [[ ! -e out && -z $(ls tmp) ]]
}

@test "a warning is said once, and travels in the comments" {
    run -0 --separate-stderr "$t2p" profile --dump last -o out.pb.gz "$testdata/buffer-overrun.pftrace"
    [[ $(grep -c overrun <<<"$stderr") == 1 ]]
    pprof -comments out.pb.gz | grep -q "warning: pid 23795.*overrun"
}

@test "Go's sample names work with pprof's own flags" {
    "$t2p" profile --sample-names go -o out.pb.gz "$testdata/demo-single.pftrace"
    pprof -top -inuse_space out.pb.gz | grep -q "Type: inuse_space"
    pprof -top -alloc_objects out.pb.gz | grep -q "Type: alloc_objects"
}

@test "the first dump plus the later intervals is the last dump" {
    "$t2p" profile --per-interval --output-dir intervals "$testdata/demo-continuous.pftrace"
    "$t2p" profile --dump last -o last.pb.gz "$testdata/demo-continuous.pftrace"
    run -0 pprof -top -sample_index=3 -diff_base last.pb.gz intervals/*
    contains "$output" "accounting for 0,"
}

@test "-tagfocus picks a thread by its label" {
    "$t2p" profile --thread-labels --merge -o out.pb.gz "$testdata/perf-demo.pftrace"
    run -0 pprof -top -cum -tagfocus=tid=24026 out.pb.gz
    contains "$output" "(pid 24026)"
    run -0 pprof -top -tagfocus=tid=1 out.pb.gz
    contains "$output" "accounting for 0,"
}

@test "--from and --to split the samples without losing one" {
    samples() {
        "$t2p" profile --format folded -o - "$@" "$testdata/perf-demo.pftrace" |
            awk '{ sum += $NF } END { print sum }'
    }
    local early late
    early=$(samples --to 1.5s)
    late=$(samples --from 1500ms)
    ((early > 0 && late > 0 && early + late == $(samples)))
}

@test "a time that lacks its unit, or samples to select, is told" {
    run -0 "$t2p" profile --from 2 "$testdata/perf-demo.pftrace"
    contains "$output" "--from 2 leaves nothing out"
    run -1 "$t2p" profile --from 100s "$testdata/demo-continuous.pftrace"
    contains "$output" "the dumps were taken from"
}

@test "a trace that was joined to itself counts once" {
    cat "$testdata/demo-continuous.pftrace"{,} >twice
    run -0 "$t2p" leaks twice
    contains "$output" "in the input twice"
    local trace
    for trace in demo-continuous.pftrace perf-demo.pftrace; do
        cat "$testdata/$trace"{,} >twice
        diff <("$t2p" top -q "$testdata/$trace") <("$t2p" top -q twice)
    done
    trace=$root/test/fuzz/seeds/trace/java-heap
    cat "$trace" "$trace" >twice
    diff <("$t2p" top -q "$trace") <("$t2p" top -q twice)
}

@test "-o names the processes that shared a pid" {
    run -1 "$t2p" profile --pid 42 -o one "$root/test/fuzz/seeds/trace/tasks"
    contains "$output" "choose with --process (alpha, beta)"
}
