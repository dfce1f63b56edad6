#!/usr/bin/env bats
# The sources of names, and the commands that put names into a trace.
# shellcheck disable=SC2154 # helpers.bash and `run` set these

load helpers

stripped=$testdata/demo-stripped.pftrace
obfuscated=$testdata/obfuscated.pftrace
map=$testdata/obfuscated-mapping.txt
inline_chain='leak_session_cache(int);demo::cache::new_session(int);demo::cache::make_entry(int)'
java_stack='com.example.Game.start [interp];com.example.Level.load [interp] 32'
search_build_id=0599d818f7afb438ce8cfaca6150f7871ed8ffcf

folded() {
    "$t2p" profile --format folded -o - "$@"
}

write_breakpad_file() {
    mkdir breakpad
    printf '%s\r\n' 'MODULE Linux x86_64 0 libsearch.so' 'FILE 0 search.cc' \
        'INLINE_ORIGIN 0 inlined' 'FUNC 1000 1000 0 from_breakpad' 'INLINE 0 7 0 0 1000 1000' \
        '1000 1000 3 0' >"breakpad/$search_build_id.breakpad"
}

@test "pprof shows the calls that were inlined into the leak" {
    "$t2p" profile --symbols "$testdata/symbols" -o heap.pb.gz "$stripped"
    run -0 pprof -traces heap.pb.gz
    contains "$(tr -s ' \n' ' ' <<<"$output")" "demo::cache::raw_block(unsigned long) (inline) \
demo::cache::make_entry(int) (inline) demo::cache::new_session(int) (inline) \
demo::cache::leak_session_cache(int) demo::serve()"
    run -0 pprof -raw heap.pb.gz
    contains "$output" "_ZN4demo5cache"
}

@test "PERFETTO_BINARY_PATH is searched in full, or in find mode by name" {
    mkdir -p empty root/deep
    cp "$testdata/symbols/demo.debug" root/deep/demo
    export PERFETTO_BINARY_PATH=empty:root
    contains "$(folded "$stripped")" "$inline_chain"
    lacks "$(PERFETTO_SYMBOLIZER_MODE="find" folded "$stripped")" "$inline_chain"
    mv root/deep/demo root
    contains "$(PERFETTO_SYMBOLIZER_MODE="find" folded "$stripped")" "$inline_chain"
}

@test "the libraries without names are listed by share, each with its reason" {
    mkdir files
    cp "$testdata/stripped/demo" files
    cp "$testdata/stripped/demo" files/libcodec.so
    for command in "profile --output-dir out" symbolize; do
        # shellcheck disable=SC2086 # two words
        "$t2p" $command --symbols files "$stripped" 2>said >/dev/null
        mapfile -t listed < <(grep /opt/demo/stripped said)
        contains "${listed[0]}" "no debug data: files/demo is stripped"
        contains "${listed[1]}" "another build: files/libcodec.so"
        contains "${listed[2]}" "build id $search_build_id): not found"
    done
}

@test "Breakpad files are read from the option or the environment, before ELF files" {
    write_breakpad_file
    contains "$(BREAKPAD_SYMBOL_DIR=breakpad folded "$stripped")" "from_breakpad;inlined;"
    contains "$(folded --breakpad breakpad/*.breakpad "$stripped")" "from_breakpad;inlined;"
    run -0 folded --breakpad breakpad --symbols "$testdata/symbols" "$stripped"
    contains "$output" "from_breakpad;inlined;"
    contains "$output" "$inline_chain"
}

@test "a kallsyms file with hidden addresses gets advice" {
    echo '0000000000000000 T _stext' >kallsyms
    run -0 folded --kallsyms kallsyms "$stripped"
    contains "$output" kptr_restrict
}

@test "symbolize, append and convert, as Perfetto's scripts do" {
    PERFETTO_BINARY_PATH=$testdata/symbols "$t2p" symbolize "$stripped" >symbols
    cat "$stripped" symbols >joined
    folded joined >got
    folded --symbols "$testdata/symbols" "$stripped" | diff - got
    contains "$(<got)" "$inline_chain"

    "$t2p" symbolize --symbols "$testdata/symbols" <joined >again
    [[ ! -s again ]]
}

@test "a packet has the raw build id, demangled names, files and lines" {
    "$t2p" symbolize --symbols "$testdata/symbols/libsearch.so.debug" "$stripped" symbols
    contains "$(od -An -v -tx1 symbols | tr -d ' \n')" "1214$search_build_id"
    run -0 protoc --decode_raw <symbols
    contains "$output" '61 {'
    contains "$output" '1: "/opt/demo/stripped/libsearch.so"'
    contains "$output" '1: "search::grow_index(int)"'
    contains "$output" 'search.cc"'
}

@test "packets do not depend on the number of threads" {
    "$t2p" symbolize -j 1 --symbols "$testdata" "$testdata/perf-demo-stripped.pftrace" one
    "$t2p" symbolize -j 4 --symbols "$testdata" "$testdata/perf-demo-stripped.pftrace" four
    [[ -s one ]]
    cmp one four
}

@test "symbolize needs a source, but not a match" {
    run -1 --separate-stderr "$t2p" symbolize "$stripped"
    [[ -z $output ]]
    contains "$stderr" PERFETTO_BINARY_PATH
    run -0 --separate-stderr "$t2p" symbolize --verbose --symbols tmp "$stripped"
    [[ -z $output ]]
    contains "$stderr" "libsearch.so, build id $search_build_id: not found"
}

@test "deobfuscate, append and convert, as Perfetto's scripts do" {
    PERFETTO_PROGUARD_MAP=com.example.game=$map "$t2p" deobfuscate "$obfuscated" >packets
    cat "$obfuscated" packets >joined
    contains "$(PERFETTO_PROGUARD_MAP=com.example.game=$map folded joined)" "$java_stack"
    contains "$(folded joined)" "$java_stack"
}

@test "a map with no package is written for the package that it fits" {
    "$t2p" deobfuscate --proguard-map <(cat "$map") "$obfuscated" inferred
    "$t2p" deobfuscate --proguard-map "com.example.game=$map" "$obfuscated" named
    [[ -s named ]]
    cmp inferred named
}

@test "a large map becomes several packets that still apply" {
    seq 20000 | awk '{ printf "com.example.%0300d -> a.C%d:\n", $1, $1 }' | cat - "$map" >large
    "$t2p" deobfuscate --proguard-map com.example.game=large "$obfuscated" packets
    [[ $(protoc --decode_raw <packets | grep -c '^1 {') == 2 ]]
    contains "$(cat "$obfuscated" packets | folded)" "$java_stack"
}

@test "deobfuscate writes nothing without a good map" {
    run -1 "$t2p" deobfuscate "$obfuscated"
    contains "$output" PERFETTO_PROGUARD_MAP
    printf 'A -> a:\nnonsense\n' >bad
    PERFETTO_PROGUARD_MAP=a=$map:b=bad run -1 --separate-stderr "$t2p" deobfuscate "$obfuscated"
    [[ -z $output ]]
    contains "$stderr" "bad, line 2"
}

@test "an empty map gets a warning" {
    : >empty
    run -0 folded --proguard-map empty "$obfuscated"
    contains "$output" "empty lists no class"
    run -0 "$t2p" deobfuscate --proguard-map a=empty "$obfuscated"
    contains "$output" "empty lists no class"
}

@test "a map of another build gets a warning" {
    printf 'com.example.Other -> z.z:\n    void run() -> a\n' >other
    run -0 folded --proguard-map other "$obfuscated"
    contains "$output" "other renamed nothing: it knows none"
    run -0 "$t2p" deobfuscate --proguard-map other "$obfuscated" packets
    contains "$output" "other renamed nothing: it knows none"
}

@test "a bundle holds the trace unchanged, and converts with its names" {
    gzip <"$stripped" >trace.gz
    write_breakpad_file
    "$t2p" bundle --no-auto-symbol-paths --symbol-paths "breakpad,$testdata/symbols" trace.gz b.tar
    [[ $(tar tf b.tar) == $'trace.perfetto\nsymbols.pb' ]]
    tar xOf b.tar trace.perfetto | cmp - trace.gz
    run -0 folded b.tar
    contains "$output" "$inline_chain"
    contains "$output" "from_breakpad;inlined;"
}

@test "bundle looks in the usual places unless told not to" {
    mkdir product
    cp -r "$testdata/symbols" product
    export ANDROID_PRODUCT_OUT=product PERFETTO_PROGUARD_MAP=com.example.game=$map
    "$t2p" bundle "$stripped" found.tar
    contains "$(folded found.tar)" "$inline_chain"
    [[ $(tar tf found.tar) == $'trace.perfetto\nsymbols.pb\ndeobfuscation.pb' ]]
    "$t2p" bundle --no-auto-symbol-paths --no-auto-proguard-maps "$stripped" bare.tar
    [[ $(tar tf bare.tar) == trace.perfetto ]]
}

@test "only a map that bundle was asked for stops it" {
    PERFETTO_PROGUARD_MAP=a=missing run -0 \
        "$t2p" bundle --no-auto-symbol-paths --proguard-map "$map" "$obfuscated" b.tar
    contains "$output" "left out"
    contains "$(folded b.tar)" "$java_stack"

    cp b.tar before
    run -1 "$t2p" bundle --no-auto-symbol-paths --proguard-map missing "$obfuscated" b.tar
    cmp b.tar before
}

@test "bundle needs a file to read, and reports a failed write" {
    run -2 "$t2p" bundle <(cat "$stripped") b.tar
    contains "$output" "must be a file"
    run -1 "$t2p" bundle --no-auto-symbol-paths "$stripped" /dev/full
    contains "$output" "No space left"
}

@test "no command overwrites its trace" {
    cat "$stripped" >trace
    for command in symbolize deobfuscate bundle; do
        PERFETTO_BINARY_PATH=tmp PERFETTO_PROGUARD_MAP=a=$map run -1 "$t2p" "$command" trace ./trace
        contains "$output" "will not overwrite"
    done
    cmp trace "$stripped"
}
