#!/usr/bin/env bats
# Many conversions side by side, and the merge of their results.
# shellcheck disable=SC2154 # the variables are from the helpers

load helpers

# Every trace has the same name, and gives files of the same names.
make_fleet() {
    export PARALLEL_HOME=$PWD/parallel PATH=${t2p%/*}:$PATH
    mkdir parallel
    for ((i = 1; i <= $1; i++)); do
        mkdir -p "traces/phone $i"
        cp "$testdata/demo-continuous.pftrace" "traces/phone $i/heap.pftrace"
    done
}

total_bytes() {
    pprof -top -unit=byte "$1" | sed -n 's/.* of \([0-9]*\)B total.*/\1/p'
}

@test "GNU parallel converts a fleet past a bad trace, and pprof adds it up" {
    make_fleet 24
    echo "not a trace" >traces/bad.pftrace

    convert_fleet() {
        mkdir profiles
        find traces -name '*.pftrace' -print0 |
            parallel -0 --joblog fleet.log trace_to_text profile --jobs 1 \
                --heap libc.malloc --dump last --output-dir 'profiles/{#}' {}
    }
    run -1 convert_fleet
    contains "$output" traces/bad.pftrace
    go tool pprof -proto -output fleet.pb.gz profiles/*/*.pb.gz

    "$t2p" profile --dump last -o one.pb.gz "$testdata/demo-continuous.pftrace"
    one=$(total_bytes one.pb.gz)
    [ "$one" -gt 0 ]
    [ "$(total_bytes fleet.pb.gz)" = $((24 * one)) ]
    contains "$(awk -F'\t' 'NR > 1 && $7 != 0' fleet.log)" traces/bad.pftrace
    [ "$(find profiles -mindepth 1 -type d | wc -l)" = 24 ]
    [ -z "$(ls -A tmp)" ]
}

@test "runs in the same second get a temporary folder each" {
    make_fleet 24
    parallel -j 24 trace_to_text profile --dump last --print-paths ::: traces/*/* >paths
    [ "$(sort -u paths | wc -l)" = 24 ]
    diff <(sort paths) <(find "$TMPDIR" -type f | sort)
    [ "$(xargs -d '\n' cksum <paths | cut -d' ' -f1,2 | sort -u | wc -l)" = 1 ]
}

@test "runs that share a new folder or a file leave whole files and nothing else" {
    make_fleet 16
    "$t2p" profile --output-dir right "$testdata/demo-continuous.pftrace"
    parallel -j 16 trace_to_text profile --output-dir shared ::: traces/*/*
    diff -r right shared

    mkdir one
    "$t2p" profile --dump last -o right.pb.gz "$testdata/demo-continuous.pftrace"
    parallel -j 16 trace_to_text profile --dump last -o one/last.pb.gz ::: traces/*/*
    cmp right.pb.gz one/last.pb.gz
    [ "$(ls -A one)" = last.pb.gz ]
}
