#!/usr/bin/env bats
# Inputs that are not Perfetto traces. The figures of the burn recordings are `perf report`'s.
# shellcheck disable=SC2154 # helpers.bash and bats set these

load helpers

burn=$testdata/burn
burn_id=d18dea41982b0b4ba388f756493c16ce89885dfe
export PERF_BUILDID_DIR=cache

# Prints the samples, their weight and spin_heavy's own samples.
figures() {
    "$t2p" top -q --json --by function "$@" | jq -r '.tables[0] |
        "\(.total.samples) \(.total.weight) \(.rows[] | select(.function == "spin_heavy") | .samples)"'
}

@test "every mode of perf gives perf's own figures" {
    [[ $(figures --symbols "$burn" "$burn/burn-fp.perf.data.zst") == "572 573721148 306" ]]
    [[ $(figures --symbols "$burn" "$burn/burn-zstd.perf.data") == "572 573721148 307" ]]
    [[ $(figures --symbols "$burn" "$burn/burn-fixed-period.perf.data.zst") == "582 582000000 307" ]]
    [[ $(figures --symbols "$burn" "$burn/burn-dwarf.perf.data.zst") == "113 567839125 62" ]]
    [[ $(figures --symbols "$burn" --event cpu-clock "$burn/burn-two-events.perf.data.zst") == "613 614844517 325" ]]
    [[ $(figures "$burn/burn-fp.perf-script.txt.zst") == "572 573721148 306" ]]
    [[ $(zstdcat "$burn/burn-pipe.perf.data.zst" | figures --symbols "$burn") == "572 573721148 309" ]]
}

@test "a file-mode recording is read through a pipe and in an archive, whatever its name" {
    zstdcat "$burn/burn-fp.perf.data.zst" >notes.txt
    zip -q archive.zip notes.txt
    [[ $(figures --symbols "$burn" < <(cat notes.txt)) == "572 573721148 306" ]]
    [[ $(figures --symbols "$burn" < <(cat archive.zip)) == "572 573721148 306" ]]
}

@test "a recording that went through a terminal is refused with the remedy" {
    zstdcat "$burn/burn-fp.perf.data.zst" | LC_ALL=C sed 's/$/\r/' >crlf
    run -1 "$t2p" top crlf
    contains "$output" 'adb pull'
}

@test "recordings that were joined with cat do not pass for one" {
    zstdcat "$burn/burn-fp.perf.data.zst" >perf.data
    cat perf.data perf.data >twice
    run -0 "$t2p" top twice
    contains "$output" 'tar or zip archive'
    run -1 "$t2p" top --strict twice
    "$t2p" profile --merge -o profile.pb.gz perf.data
    cat profile.pb.gz profile.pb.gz >twice
    run -1 "$t2p" top twice
    contains "$output" 'joined with cat'
}

@test "a cut recording gives its whole samples, unless --strict" {
    zstdcat "$burn/burn-fp.perf.data.zst" >perf.data
    truncate -s 30000 perf.data
    run -0 "$t2p" top --symbols "$burn" perf.data
    contains "$output" 'cut off at byte 30000'
    contains "$output" spin_heavy
    run -1 "$t2p" top --strict perf.data
}

@test "perf's build-id cache names frames, but only with the recorded build" {
    local entry=cache/.build-id/${burn_id:0:2}/${burn_id:2}
    mkdir -p "$entry"
    cp "$testdata/stripped/demo" "$entry/elf"
    [[ -z $(figures "$burn/burn-fp.perf.data.zst") ]]
    cp -f "$burn/burn" "$entry/elf"
    [[ $(figures "$burn/burn-fp.perf.data.zst") == "572 573721148 306" ]]
}

@test "without build ids, a file is matched by name, and not if two builds have that name" {
    mkdir -p one other
    cp "$burn/burn" one
    run -0 "$t2p" top --symbols . "$burn/burn-zstd.perf.data"
    contains "$output" 'matched by name alone'
    contains "$output" spin_heavy
    cp "$testdata/stripped/demo" other/burn
    run -0 "$t2p" top --symbols . "$burn/burn-zstd.perf.data"
    contains "$output" 'to choose between'
    lacks "$output" spin_heavy
    mv one demo
    [[ $(figures --symbols . "$burn/burn-zstd.perf.data") == "572 573721148 307" ]]
}

@test "our own profiles give the same top as their traces" {
    local trace
    for trace in "$testdata"/{demo-single,perf-demo}.pftrace; do
        "$t2p" profile -o own.pb.gz "$trace"
        diff <("$t2p" top "$trace") <("$t2p" top own.pb.gz)
    done
    trace=$root/test/fuzz/seeds/trace/java-heap
    "$t2p" profile -o own.pb.gz "$trace"
    local rows='.tables[0].rows | map({function, live_bytes, live_count})'
    diff <("$t2p" top --json "$trace" | jq "$rows") <("$t2p" top --json own.pb.gz | jq "$rows")
}

@test "a merged profile keeps its processes, threads and weights" {
    "$t2p" profile --merge --thread-labels -o own.pb.gz "$burn/burn-fp.perf.data.zst"
    diff <("$t2p" top -q --by thread "$burn/burn-fp.perf.data.zst") <("$t2p" top -q --by thread own.pb.gz)
}

@test "a profile is compared with a trace" {
    "$t2p" profile --dump first -o old.pb.gz "$testdata/demo-continuous.pftrace"
    run -0 "$t2p" diff old.pb.gz "$testdata/demo-continuous.pftrace"
    contains "$output" leak_session_cache
    "$t2p" profile -o old.pb.gz "$testdata/demo-single.pftrace"
    run -0 "$t2p" diff --fail-above 1 old.pb.gz "$testdata/demo-single.pftrace"
}

@test "folded stacks come back as they went in" {
    printf 'main;[libc.so];f(int, char) 12\nmain;[unknown] 3\n' >stacks
    diff stacks <("$t2p" profile --format folded -o - stacks)
    run -1 "$t2p" top --to 1s stacks
    contains "$output" 'need times'
}

@test "every command works on every format" {
    printf 'main;spin_heavy 3\n' >stacks
    "$t2p" profile -o own.pb.gz stacks
    local input
    for input in stacks own.pb.gz "$burn"/burn-fp.perf{.data,-script.txt}.zst \
        "$root/test/fuzz/seeds/simpleperf/off-cpu"; do
        run -0 "$t2p" info "$input"
        contains "$output" 'Format: '
        lacks "$output" traced_perf
        "$t2p" diff "$input" "$input"
        "$t2p" report -o report.html "$input"
        "$t2p" export-db "$input" export.db
        diff <("$t2p" top -q "$input") <("$t2p" top -q export.db)
        "$t2p" query "$input" 'SELECT count(*) FROM samples'
    done
}

@test "rows that would read the same name their libraries, and a named kernel needs no hint" {
    printf 'app 7 1.1: 5 cycles:\n\t%s\n\t%s\n\n' \
        '10 main (/one)' '20 start (/one)' '10 main (/two)' '20 start (/two)' \
        'ffffffff81000010 vfs_read ([kernel.kallsyms])' '30 load (/one)' >script
    run -0 "$t2p" top script
    contains "$output" 'main in one'
    contains "$output" 'main in two'
    contains "$output" 'load via [kernel.kallsyms]'
    [[ $output != *'no names'* ]]
}
