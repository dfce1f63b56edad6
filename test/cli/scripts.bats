#!/usr/bin/env bats
# Calls us as Perfetto's heap_profile and cpu_profile scripts call traceconv.
# shellcheck disable=SC2154 # helpers.bash and bats set these

load helpers

# Takes the last word with the marker from the output, copies each entry of that folder to
# target/, and gzips the copies.
collect() {
    local marker=$1 folder
    folder=$(iconv -f UTF-8 -t UTF-8 <<<"$output" | tr -s '[:space:]' '\n' | grep -F "$marker" | tail -n 1)
    [[ ${folder##*/} =~ ^${marker}[0-9]{12}[a-z]{5}$ ]]
    mkdir target
    find "$folder" -mindepth 1 -exec cp -t target {} +
    gzip target/* 2>/dev/null
}

@test "heap_profile finds the folder among the merged streams" {
    run -0 "$t2p" profile --no-annotations --verbose "$testdata/buffer-overrun.pftrace"
    collect heap_profile-
    pprof -top target/heap_dump.1.23795.libc.malloc.pb.gz | grep -q "Unreleased malloc size"
}

@test "heap_profile gets every kind, in plain files too" {
    run -0 --separate-stderr "$t2p" profile --no-gzip "$testdata/mixed-heap-perf.pftrace"
    collect heap_profile-
    [[ -f target/heap_dump.4.24128.libc.malloc.pb.gz ]]
    pprof -top target/profile.1.pid.24128.pb.gz | grep -q "Type: samples"
}

@test "cpu_profile finds its folder on standard output" {
    run -0 --separate-stderr "$t2p" profile --perf --no-annotations "$testdata/mixed-heap-perf.pftrace"
    collect perf_profile-
    [[ $(ls target) == profile.1.pid.24128.pb.gz ]]
}

@test "TEMP stands in for TMPDIR, and the folder is always one word" {
    mkdir temp "two words"
    TMPDIR='' TEMP=$PWD/temp run -0 "$t2p" profile "$testdata/demo-single.pftrace"
    contains "$output" "to $PWD/temp/heap_profile-"
    TMPDIR="$PWD/two words" run -0 "$t2p" profile "$testdata/demo-single.pftrace"
    collect heap_profile-
    rm -r "${output##* }"
}

@test "the last kind wins, and --timestamps beside --perf is ignored, both with a warning" {
    run -0 --separate-stderr "$t2p" profile --alloc --perf --timestamps 1 --print-paths \
        "$testdata/mixed-heap-perf.pftrace"
    [[ $output == */profile.1.pid.24128.pb.gz ]]
    contains "$stderr" "--alloc is ignored"
    contains "$stderr" "ignored beside --perf"
}

@test "java_heap_profile asks for Java heaps" {
    run -1 "$t2p" java_heap_profile "$testdata/demo-single.pftrace"
    contains "$output" "needs a Java heap graph, and the trace has none; it has heap dumps"
}

@test "traceconv's other modes are refused by name" {
    local mode
    for mode in firefox binary; do
        run -2 "$t2p" "$mode" --truncate start "$testdata/demo-single.pftrace"
        contains "$output" "mode $mode"
        contains "$output" "traceconv"
    done
}
