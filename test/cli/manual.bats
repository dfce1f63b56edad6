#!/usr/bin/env bats
# The manual and the README say what the program does.
# shellcheck disable=SC2154 # helpers.bash and bats set these

load helpers

# Puts the programs and the files that the examples name into this folder.
set_the_scene() {
    mkdir bin traces
    ln -s "$t2p" bin/trace_to_text
    printf '#!/bin/sh\nexec go tool pprof "$@"\n' >bin/pprof
    # What the script does once it has recorded.
    # shellcheck disable=SC2016
    printf '#!/bin/sh\n[ "$3" = --traceconv-binary ] && exec "$4" profile trace.pb\n' >bin/heap_profile
    chmod +x bin/pprof bin/heap_profile
    PATH=$PWD/bin:$PATH
    ln -s "$testdata/demo-continuous.pftrace" trace.pb
    ln -s "$testdata/demo-single.pftrace" before.pb
    ln -s "$testdata/demo-continuous.pftrace" after.pb
    ln -s "$testdata/demo-stripped.pftrace" stripped.pb
    ln -s "$testdata/symbols" unstripped
    ln -s "$root/test/fuzz/seeds/perf_data/symbols" perf.data
    ln -s "$testdata/java/screens-after.hprof.zst" heap.hprof
    cp "$testdata"/{demo-single,deflate,two-processes}.pftrace traces
}

@test "the manual's examples run" {
    set_the_scene
    sed -n '/^\.Sh EXAMPLES/,/^\.Sh SEE/{/^\.Bd/,/^\.Ed/{/^\./d;s/\\e/\\/;p}}' \
        "$root/man/trace_to_text.1" >examples.sh
    run -0 bash -eo pipefail examples.sh
    contains "$output" "leak_session_cache"
    contains "$output" "make_entry"
    contains "$output" "demo.Screen: 6 instances"
    contains "$output" "Wrote profiles to profiles/3"
    [[ -s report.html && -s fleet.pb.gz ]]
}

@test "the README's example shows the real output" {
    sed -n '/^    \$ /,/^[^ ]/{/^[^ ]/d;s/^    //;p}' "$root/README" >example
    local words
    read -ra words < <(sed -n 's|^\$ build/trace_to_text ||p' example)
    diff -B <(grep -v '^\$ ' example) <(cd "$root" && "$t2p" "${words[@]}")
}

@test "every command and option is in the manual" {
    local command word
    for command in $("$t2p" --help | sed -n '/^Commands/,/^$/s/^  \([a-z_-]*\).*/\1/p'); do
        grep -qE "^\.It Cm (.* )?$command( |$)" "$root/man/trace_to_text.1"
        for word in $("$t2p" "$command" --help | grep -oE -e '--[a-z-]+'); do
            grep -qE -e " ${word#-}( |$)" "$root"/man/* || { echo "$word is missing" && false; }
        done
    done
}
