#!/usr/bin/env bats
# Each command and each input format, with one allocation or write failing after another. A place in
# the code is tried only once; FAULTS=--all tries every call, which takes minutes.
# shellcheck disable=SC2154 # helpers.bash and bats set these

load helpers

seeds=$root/test/fuzz/seeds

setup_file() {
    cc -O1 -shared -fPIC "$root/test/faults/fail_nth.c" -o "$BATS_FILE_TMPDIR/fail_nth.so"
}

fail_each() {
    skip_if_sanitized
    python3 "$root/test/faults/fail_each.py" "$t2p" "$BATS_FILE_TMPDIR/fail_nth.so" ${FAULTS:+"$FAULTS"}
}

calls() {
    local heap=$testdata/demo-continuous.pftrace single=$testdata/demo-single.pftrace
    local stripped=$testdata/demo-stripped.pftrace perf=$seeds/trace/perf-samples java=$seeds/hprof/android
    local map=$testdata/obfuscated-mapping.txt obfuscated=$testdata/obfuscated.pftrace
    cat <<END
profile --output-dir dir $seeds/trace/moving-peak
profile --format folded --print-paths -o out $seeds/trace/obfuscated
java_heap_profile --output-dir new $seeds/trace/java-heap
profile --dominators -o out $java
info $heap
info --json $perf
top --fail-above 1 --skip new --focus main $single
top --json --by thread $perf
top --tree --hide-runtime $single
top --callers leak $single
top --value retained $java
top --json --by object $java
leaks --stacks 1 --fail-above 0 $heap
leaks --json --stacks 1 $heap
leaks --stacks 1 $PWD/spread.pftrace
leaks $PWD/graphs.pftrace
diff -o out --fail-above 5% $heap
diff --json --tree --normalize $single $heap
diff $seeds/hprof/heap-graph $java
why --json a.Bitmap $java
why --fail-above 0 a.Bitmap $java
report -o out $heap
report -o out $perf
report -o out $java
report -o out $single $heap
hprof $seeds/trace/java-heap out
symbolize --symbols $testdata/symbols $stripped out
deobfuscate --proguard-map $map $obfuscated out
bundle --no-auto-symbol-paths --symbols $testdata/symbols --proguard-map $map $stripped out
decompress_packets $testdata/deflate.pftrace out
text --descriptor $seeds/descriptor/vendor $seeds/timeline/tracks out
systrace $seeds/timeline/kernel out
ctrace $seeds/timeline/kernel out
json $seeds/timeline/tracks out
json $seeds/timeline/kernel
export-db $single out
export-db $java -
query --json $perf "select * from frames where 'ab' regexp 'b'"
top $testdata/export-version-1.db
END
    local input
    for input in "$seeds"/{hprof,perf_data,simpleperf,pprof,perf_script,folded}/*; do
        echo "info $input"
    done
}

@test "every command is tried" {
    local command
    for command in $("$t2p" --help | sed -n '/^Commands/,/^$/s/^  \([a-z_-]*\).*/\1/p'); do
        contains $'\n'"$(calls)" $'\n'"$command "
    done
}

@test "a failed allocation or write gives an error or the right result, and loses no file" {
    python3 "$root/test/support/many_dumps.py" 8 12 >spread.pftrace
    cat "$seeds"/hprof/{wide-ids,android} >graphs.pftrace
    calls | fail_each
}
