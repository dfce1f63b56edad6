#!/usr/bin/env bats
# When writing goes wrong: a clear error, no partial or temporary file, no earlier file damaged.
# shellcheck disable=SC2154 # helpers.bash and bats set these

load helpers

@test "a full disk leaves the earlier files as they were" {
    "$t2p" profile --no-gzip --output-dir out "$testdata/demo-continuous.pftrace"
    cp -r out before
    run -1 prlimit --fsize=1000 "$t2p" profile --no-gzip --no-annotations --output-dir out \
        "$testdata/demo-continuous.pftrace"
    contains "$output" "cannot write out/heap_dump."
    run -1 prlimit --fsize=1000 "$t2p" profile -o out/heap_dump.1.*.pb "$testdata/demo-single.pftrace"
    diff -r before out
    run -1 prlimit --fsize=1000 "$t2p" profile "$testdata/demo-continuous.pftrace"
    [[ -z $(ls -A tmp) ]]
}

@test "a full disk under the store is named" {
    for _ in {1..600}; do cat "$testdata/demo-continuous.pftrace"; done >part
    cat part part part part part part part part >long.pftrace
    run -1 prlimit --fsize=100000 "$t2p" profile --dump last --output-dir out long.pftrace
    contains "$output" "set TMPDIR"
    [[ ! -e out && -z $(ls -A tmp) ]]
}

@test "no file appears unless all can" {
    mkdir -p out/heap_dump.7.23559.libc.malloc.pb.gz
    run -1 "$t2p" profile --output-dir out "$testdata/two-processes.pftrace"
    contains "$output" "Is a directory"
    [[ -z $(find out -type f) ]]
}

@test "a folder that cannot be used is named" {
    touch file
    run -1 "$t2p" profile --output-dir file "$testdata/demo-single.pftrace"
    contains "$output" "folder file: Not a directory"
    run -1 "$t2p" profile -o missing/out.pb.gz "$testdata/demo-single.pftrace"
    contains "$output" "cannot create missing/out.pb.gz"
    TMPDIR=$PWD/missing run -1 "$t2p" profile "$testdata/demo-single.pftrace"
    contains "$output" "set TMPDIR"
}

@test "-o never overwrites the input, under any of its names" {
    cp "$testdata/demo-single.pftrace" trace
    ln trace hard
    ln -s trace soft
    local name
    for name in trace ./trace hard soft; do
        run -1 "$t2p" profile -o "$name" trace
        contains "$output" "will not overwrite"
    done
    run -1 "$t2p" profile -o hard <trace
    # shellcheck disable=SC2016 # the inner shell expands it
    run -1 bash -c '"$0" profile -o - trace >>hard' "$t2p"
    contains "$output" "also the output"
    cmp trace "$testdata/demo-single.pftrace"
}

@test "no command overwrites a binary, a map or any other file that it reads" {
    mkdir in
    cp "$testdata/demo-stripped.pftrace" in/trace
    cp "$testdata/obfuscated-mapping.txt" in/map
    cp -r "$testdata/symbols" in/symbols
    echo 'ffffffff81000000 T _stext' >in/kallsyms
    echo 'MODULE Linux x86_64 0 demo' >in/symbols/demo.sym
    chmod -R u+w in
    cp -r in before
    local call file words names=(--symbols in/symbols --kallsyms in/kallsyms)
    for call in symbolize bundle export-db 'profile -o' 'report -o' 'diff in/trace -o'; do
        read -ra words <<<"$call"
        for file in in/trace in/kallsyms "$(find in/symbols -type f -name 'demo*' ! -name '*.sym' -print -quit)" \
            in/symbols/demo.sym; do
            run -1 "$t2p" "${words[0]}" "${names[@]}" in/trace "${words[@]:1}" "$file"
            contains "$output" "will not overwrite"
        done
        [[ $call == symbolize ]] && words=(deobfuscate)
        PERFETTO_PROGUARD_MAP=app=in/map run -1 "$t2p" "${words[0]}" in/trace "${words[@]:1}" in/map
        contains "$output" "will not overwrite"
    done
    for call in top info 'symbolize --kallsyms in/kallsyms'; do
        file=in/trace && [[ $call == symbolize* ]] && file=in/kallsyms
        run -1 bash -c "\"\$0\" $call in/trace >>$file" "$t2p"
        contains "$output" "also the output"
    done
    diff -r before in
    # shellcheck disable=SC2094 # names are meant to be appended
    "$t2p" symbolize --symbols in/symbols in/trace >>in/trace
    contains "$("$t2p" top in/trace)" leak_session_cache
}

@test "the streaming and the Java commands keep their inputs too" {
    local seeds=$root/test/fuzz/seeds command
    cp "$seeds/timeline/kernel" "$seeds/descriptor/vendor" "$seeds/hprof/android" .
    for command in text systrace ctrace json decompress_packets; do
        run -1 "$t2p" "$command" kernel kernel
        contains "$output" "will not overwrite"
        # shellcheck disable=SC2094 # that is the mistake under test
        run -1 "$t2p" "$command" - kernel <kernel
        contains "$output" "will not overwrite"
    done
    run -1 "$t2p" text --descriptor vendor kernel vendor
    contains "$output" "will not overwrite"
    run -1 "$t2p" hprof android android
    contains "$output" "will not overwrite"
    run -1 "$t2p" report -o android android "$seeds/hprof/wide-ids"
    contains "$output" "will not overwrite"
    # shellcheck disable=SC2016 # the inner shell expands it
    run -1 bash -c '"$0" why a.Bitmap android >>android' "$t2p"
    cmp kernel "$seeds/timeline/kernel" && cmp vendor "$seeds/descriptor/vendor"
    cmp android "$seeds/hprof/android"
}

@test "symbol files that a search finds are kept, from a redirection too" {
    cp -r "$testdata/symbols" in && chmod -R u+w in
    cp "$testdata/demo-stripped.pftrace" in/trace && chmod u+w in/trace
    "$t2p" export-db in/trace in/db
    printf '\r\nMODULE Linux x86_64 0 demo\n' >in/demo.sym
    echo '1000 10 compiled' >in/perf-12.map
    cp -r in before
    local file
    for file in in/demo.debug in/demo.sym in/perf-12.map; do
        run -1 "$t2p" symbolize --symbols in in/trace "$file"
        run -1 bash -c "\"\$0\" top --symbols in in/trace >>$file" "$t2p"
        contains "$output" "a binary or a symbol file"
    done
    for file in 'in/trace 1<>in/trace' 'in/db >>in/db'; do
        run -1 bash -c "\"\$0\" symbolize --symbols in $file" "$t2p"
        contains "$output" "also the output"
    done
    diff -r before in
}

@test "an output that names an open descriptor is written through it" {
    "$t2p" text "$testdata/demo-single.pftrace" whole
    echo earlier | tee log >errors
    "$t2p" text "$testdata/demo-single.pftrace" /dev/fd/7 7>>log
    "$t2p" text "$testdata/demo-single.pftrace" /dev/stderr 2>>errors
    echo earlier | cat - whole | cmp - log
    cmp log errors
    mkdir empty
    exec 7>empty/unlinked && rm empty/unlinked
    "$t2p" text "$testdata/demo-single.pftrace" /proc/self/fd/7
    cmp whole /dev/fd/7
    rmdir empty
}

@test "a link or a pipe in the folder is not replaced by a profile of its name" {
    name=$("$t2p" profile --print-paths --output-dir out "$testdata/demo-single.pftrace")
    ln -sf elsewhere "$name"
    run -1 "$t2p" profile --output-dir out "$testdata/demo-single.pftrace"
    [[ -L $name ]]
    rm "$name" && mkfifo "$name"
    run -1 "$t2p" profile --output-dir out "$testdata/demo-single.pftrace"
    [[ -p $name ]]
}

@test "a file that is replaced keeps its mode and its owner" {
    touch shared && chmod 664 shared
    ((EUID != 0)) || chown 1:1 shared
    before=$(stat -c '%a %u %g' shared)
    (umask 077 && "$t2p" profile -o shared "$testdata/demo-single.pftrace")
    [[ -s shared && $(stat -c '%a %u %g' shared) == "$before" ]]
}

@test "a profile does not take the name of the trace in its folder" {
    name=$("$t2p" profile --print-paths --output-dir out "$testdata/demo-single.pftrace")
    cp "$testdata/demo-single.pftrace" "$name"
    run -1 "$t2p" profile --output-dir out "$name"
    contains "$output" "will not overwrite"
    cmp "$name" "$testdata/demo-single.pftrace"
}

@test "a link is followed even to nothing, and a write-protected file stays" {
    mkdir far
    ln -s far/step link && ln -s real far/step && ln -s loop loop
    "$t2p" profile -o link "$testdata/demo-single.pftrace"
    [[ -L link && -L far/step && -s far/real ]]
    run -1 "$t2p" profile -o loop "$testdata/demo-single.pftrace"
    [[ -L loop ]]
    name=$("$t2p" profile --print-paths --output-dir out "$testdata/demo-single.pftrace")
    echo old >"$name" && chmod a-w "$name"
    run -1 "$t2p" export-db "$testdata/demo-single.pftrace" "$name"
    contains "$output" write-protected
    run -1 "$t2p" profile --output-dir out "$testdata/demo-single.pftrace"
    [[ $(<"$name") == old ]]
}

@test "when standard output fails, the files are as they were" {
    full() { "$t2p" "$@" "$testdata/demo-continuous.pftrace" >/dev/full; }
    "$t2p" profile --dump last --no-annotations --output-dir out "$testdata/demo-continuous.pftrace"
    for file in out/*; do echo old >"$file"; done
    cp -r out before
    run -1 full diff -o "$file"
    run -1 full diff -o out/new
    run -3 full diff --fail-above 0 -o "$file"
    run -1 full profile --dump last --print-paths -o "$file"
    run -1 full profile --output-dir out
    diff -r before out
    run -1 full profile --output-dir fresh
    run -1 full profile
    [[ ! -e fresh && -z $(ls -A tmp) ]]
}

@test "profiles of an earlier run that stay in the folder get a warning" {
    mkdir out && touch out/profile.notes.txt
    for _ in 1 2; do
        run -0 "$t2p" profile --output-dir out "$testdata/demo-continuous.pftrace"
        lacks "$output" "earlier run"
    done
    [[ -z $(find out -name '.*') ]]
    run -0 "$t2p" profile --dump last --output-dir out "$testdata/demo-continuous.pftrace"
    contains "$output" "out also holds 10 profiles of an earlier run"
}

@test "with standard error closed, no warning gets into the output" {
    { cat "$testdata/demo-single.pftrace" && echo junk; } | "$t2p" decompress_packets - out 2>&-
    cmp out "$testdata/demo-single.pftrace"
}

@test "-o keeps a link, a private mode and a named pipe" {
    (umask 077 && touch target)
    ln -s target link
    "$t2p" profile -o link "$testdata/demo-single.pftrace"
    [[ -L link && $(stat -c %a target) == 600 ]]
    mkfifo pipe
    "$t2p" profile -o pipe "$testdata/demo-single.pftrace" &
    cmp pipe target
    wait $!
    [[ -p pipe ]]
}

@test "a closed pipe ends the run without a word or a signal" {
    run -1 python3 -c '
import os, subprocess, sys
reader, writer = os.pipe()
os.close(reader)
sys.exit(subprocess.run(sys.argv[1:], stdout=writer).returncode)' \
        "$t2p" profile -o - "$testdata/demo-single.pftrace"
    [ -z "$output" ]
}

# interrupt_at SIGNAL PATTERN COMMAND...: sends the signal as soon as a file matches the pattern.
# Fails unless the command dies of it.
interrupt_at() {
    python3 -c '
import glob, signal, subprocess, sys
number = signal.Signals[sys.argv[1]]
child = subprocess.Popen(sys.argv[3:], preexec_fn=lambda: signal.signal(number, signal.SIG_DFL))
while not glob.glob(sys.argv[2]) and child.poll() is None:
    pass
child.send_signal(number)
sys.exit(child.wait() != -number)' "$@"
}

@test "a signal while writing leaves nothing" {
    python3 "$root/test/support/many_dumps.py" 20000 >long.pftrace
    ulimit -c 0
    local signal
    for signal in SIGINT SIGQUIT; do
        run -0 interrupt_at "$signal" 'out/.*.tmp' "$t2p" profile --output-dir out long.pftrace
        contains "$output" "interrupted"
        [[ ! -e out ]]
    done
}
