#!/usr/bin/env bats
# Java heaps: retained sizes, why, holders, and HPROF in and out.
# shellcheck disable=SC2154,SC2016 # helpers.bash and bats set these; Java's names have dollars

load helpers

before=$testdata/java/screens-before.pftrace.zst
after=$testdata/java/screens-after.pftrace.zst
weak=$testdata/java/screens-weak.pftrace.zst
hprof=$testdata/java/screens-after.hprof.zst
holder='static EventBus.listeners → ArrayList.elementData → [] → Screen$Refresh.this$0 → Screen'

# ask FILTER COMMAND...: the command's JSON through jq.
ask() {
    "$t2p" "${@:2}" --json | jq -r "$1"
}

row_of_screen() {
    ask '.tables[0].rows[] | select(.function == "demo.Screen") |
        "\(.live_count) \(.live_bytes) \(.retained_bytes)"' top "$@"
}

@test "top gives ahat's sizes, from a heap graph and from HPROF through a pipe" {
    [[ $(row_of_screen "$after") == "6 126 6000258" ]]
    [[ $(zstd -dc "$hprof" | gzip -1 | row_of_screen) == "6 126 6000258" ]]
    [[ $(row_of_screen "$after" --skip 'byte\[\]') == "6 6000126 6000258" ]]
}

@test "top ranks classes and objects by what they retain" {
    [[ $(ask '.tables[0] | .ranked_by, ([.rows[].retained_bytes] | . == (sort | reverse))' \
        top --value retained "$after" | xargs) == "retained_bytes true" ]]
    run -0 "$t2p" top --by object --limit 5 "$after"
    contains "$output" "java.util.ArrayList, in static EventBus.listeners"
    run -3 "$t2p" top --by object --fail-above 90% "$after"
    contains "$output" "AppClassLoader has 90.9%"
    run -1 "$t2p" top --value retained "$testdata/demo-single.pftrace"
    contains "$output" "Java heap"
    run -2 "$t2p" top --value retained --focus Screen "$after"
    run -2 "$t2p" diff --by object "$before" "$after"
}

@test "in the dominator tree, what lies under a class is what it retains" {
    "$t2p" profile --dominators -o tree.pb.gz "$after"
    run -0 pprof -top -cum -unit=B tree.pb.gz
    [[ $(awk '$6 == "demo.Screen" { print $4 }' <<<"$output") == 6000258B ]]
    [[ $(ask '.tables[0].rows[] | select(.function == "demo.Screen") | .live_bytes' \
        top --tree --value retained "$after") == 6000258 ]]
}

@test "why names the path, and tells soft and weak ones from it" {
    run -0 "$t2p" why Screen "$weak"
    contains "$output" "6 instances retain 5.72 MiB: $holder"
    contains "$output" "1 instance, held only weakly, so no leak: static ScreenLeak.preview"
    [[ $(ask '.paths[] | "\(.instances) \(.held) \(.steps[-2].field)"' why demo.Thumbnail "$weak") == \
        "1 softly referent" ]]
    [[ $(ask '.paths[0] | "\(.retained_bytes) \(.root)"' why demo/Screen "$hprof") == \
        "6000258 ROOT_JNI_GLOBAL" ]]
}

@test "the gate of why counts what is alive, and passes nothing that it cannot see" {
    run -0 "$t2p" why demo.Screen --fail-above 6 "$weak"
    run -3 "$t2p" why demo.Screen --fail-above 5 "$weak"
    contains "$output" "6 instances of demo.Screen"
    run -3 "$t2p" why demo.BaseScreen --fail-above 0 "$before"
    contains "$output" "subclasses of demo.BaseScreen: 1 instance"
    run -0 "$t2p" why java.lang.ClassNotFoundException --fail-above 0 "$before"
    contains "$output" "no instance is alive"
    run -1 "$t2p" why app.screen --fail-above 0 "$before"
    contains "$output" "has no class app.screen; it has"
    run -1 "$t2p" why Node "$before"
    contains "$output" "several classes are named Node"
    run -2 "$t2p" why demo.Screen --fail-above 1MB "$before"

    zstd -dc "$hprof" | head -c 5000000 >cut.hprof
    run -1 "$t2p" why demo.Screen --fail-above 9 cut.hprof
    contains "$output" "cut off"
    contains "$output" "cannot tell"
    "$t2p" hprof cut.hprof copy.hprof 2>/dev/null
    run -1 "$t2p" why demo.Screen --fail-above 9 copy.hprof
    contains "$output" "written from an incomplete heap graph"
}

@test "the gate of why passes no interface, but a class that has only primitive fields" {
    local dump
    for dump in "$after" "$hprof"; do
        run -1 "$t2p" why demo.Listener --fail-above 0 "$dump"
        contains "$output" "cannot tell: demo.Listener may be an interface"
        [[ $(ask '.dumps[0].may_be_interface' why java.util.List "$dump") == true ]]
        run -0 "$t2p" why java.lang.Short --fail-above 0 "$dump"
    done
}

@test "leaks says how to give it a series of dumps" {
    "$t2p" hprof "$before" 1.hprof
    zstd -dc "$hprof" >2.hprof
    run -2 "$t2p" leaks 1.hprof 2.hprof
    contains "$output" '`cat *.hprof | trace_to_text leaks`'
    [[ $(cat ./*.hprof | ask '.heaps[0].dumps | length' leaks) == 2 ]]
}

@test "a map renames the classes and the fields of a path" {
    printf '%s\n' 'com.shop.Bus -> demo.EventBus:' '    java.util.List subscribers -> listeners' \
        'com.shop.Cart -> demo.Screen:' >mapping.txt
    run -0 "$t2p" why Cart --proguard-map mapping.txt "$hprof"
    contains "$output" "→ static com.shop.Bus.subscribers"
    "$t2p" export-db --proguard-map mapping.txt "$hprof" named.db
    run -0 "$t2p" why Cart named.db
    contains "$output" "static Bus.subscribers → "
}

@test "diff and leaks rank the screen above its pixels, and name its holder" {
    local wanted="demo.Screen\$Refresh demo.Screen $holder"
    [[ $(ask '.tables[0].rows | "\(.[0].function) \(.[1].function) \(.[1].path.holder)"' \
        diff "$before" "$after") == "$wanted" ]]
    [[ $(ask '.tables[0].rows[0].function' diff --value inuse_space "$before" "$after") == "byte[]" ]]
    run -3 "$t2p" diff --value retained --fail-above 4MiB "$before" "$after"
    contains "$output" "$holder"

    { "$t2p" hprof "$before" && zstd -dc "$hprof"; } >both.hprof
    [[ $(ask '.heaps[0].leaks | "\(.[0].function) \(.[1].function) \(.[1].path.holder)"' \
        leaks both.hprof) == "$wanted" ]]
    run -3 "$t2p" leaks --fail-above 0 both.hprof
    contains "$output" "1 → 6"
}

@test "HPROF and a database, written and read back, give the same answers" {
    "$t2p" hprof "$weak" copy.hprof
    "$t2p" export-db "$weak" copy.db
    local copy classes='.tables[0].rows | sort_by(.function)'
    local paths='.paths | map(del(.pid, .process, .example_id))'
    ask "$classes" top "$weak" >rows.json
    ask "$paths" why java.lang.Object[] "$weak" >why.json
    for copy in copy.hprof copy.db; do
        ask "$classes" top "$copy" | diff rows.json -
        ask "$paths" why java.lang.Object[] "$copy" | diff why.json -
    done
}

@test "hprof writes one graph, or nothing" {
    cp "$root/test/fuzz/seeds/trace/java-heap" other
    cp "$after" screens
    tar cf two.tar other screens
    run -1 "$t2p" hprof two.tar out.hprof
    contains "$output" "choose with --pid"
    run -1 "$t2p" hprof --pid 1234 --timestamps 5 two.tar out.hprof
    run -1 "$t2p" hprof "$testdata/demo-single.pftrace" out.hprof
    [[ ! -e out.hprof ]]
    "$t2p" hprof --pid 1234 two.tar out.hprof
    [[ $(row_of_screen out.hprof) == "6 126 6000258" ]]
}

@test "query has the objects, their references and their dominators" {
    run -0 "$t2p" query --csv "$after" "SELECT f.name, count(*), sum(o.retained_bytes)
        FROM named_java_objects o JOIN java_references r ON r.owned_id = o.id
        JOIN java_fields f ON f.id = r.field_id
        WHERE o.name = 'demo.Screen' AND o.dominator_id = r.owner_id GROUP BY 1"
    contains "$output" 'this$0,6,6000258'
}

@test "a graph that an edit has broken is refused" {
    "$t2p" export-db "$root/test/fuzz/seeds/trace/java-heap" whole.db
    local edit
    for edit in "DELETE FROM java_graphs" "UPDATE java_references SET strength = 'firm'" \
        "UPDATE java_references SET id = -id" "UPDATE java_roots SET root_type = ''" \
        "DELETE FROM java_objects WHERE id IN (SELECT owned_id FROM java_references)"; do
        cp whole.db edited.db
        sqlite3 edited.db "$edit"
        run -1 "$t2p" top edited.db
        contains "$output" "table java_"
    done
}

@test "a database of version 1 says that it has no objects" {
    local old=$testdata/export-version-1.db
    run -0 "$t2p" top --java-heap "$old"
    contains "$output" "version 1 never stored"
    lacks "$output" RETAINED
    "$t2p" export-db "$old" again.db 2>/dev/null
    local call words
    for call in "why A $old" "top --by object $old" "hprof $old out.hprof" "why A again.db" \
        "profile --dominators -o out.pb.gz $old"; do
        read -ra words <<<"$call"
        run -1 "$t2p" "${words[@]}"
        contains "$output" "version 1 never stored"
    done
    run -1 "$t2p" query "$old" "SELECT * FROM java_objects"
    contains "$output" "version 1 never stored"
}

@test "an interface and a pid, of which an HPROF file knows nothing, get fitting advice" {
    run -0 "$t2p" why java.lang.Runnable "$hprof"
    contains "$output" 'name a class that implements it'
    run -0 "$t2p" why demo.Screen "$before"
    [[ $output != *interface* ]]
    run -1 "$t2p" top --pid 5 "$hprof"
    contains "$output" 'leave out --pid'
}
