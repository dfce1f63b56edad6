#!/usr/bin/env bats
# export-db, and its file in place of a trace.
# shellcheck disable=SC2154 # the helpers and bats set these

load helpers
load database_helpers

# refused SQL MESSAGE: an edit, and what is said of it.
refused() {
    edited "$1"
    run -1 "$t2p" profile --output-dir out edited.db
    contains "$output" "$2"
    [[ ! -e out ]]
}

@test "an export gives the bytes and the messages of its trace" {
    local trace
    for trace in "$testdata"/*.pftrace "$root"/test/fuzz/seeds/trace/*; do
        rm -rf out wanted
        cp "$trace" input
        mkdir out
        run "$t2p" profile --output-dir out input
        local wanted=$status$output
        mv out wanted
        mkdir out
        "$t2p" export-db "$trace" input
        run "$t2p" profile --output-dir out input
        [[ $status$output == "$wanted" ]]
        diff -r wanted out
    done
}

# answers: what the commands say of the file named input, with their exit status.
answers() {
    local call words
    for call in info 'info --json' top 'top --json --by function' 'top --json --by thread' \
        'top --json --tree' leaks 'leaks --json' diff 'diff --json --base peak input'; do
        read -ra words <<<"$call"
        "$t2p" "${words[@]}" "$@" input 2>&1 || echo "$call: status $?"
    done
}

@test "info, top, leaks and diff answer from an export as from its trace" {
    every_kind all.tar
    head -c -700 "$demo" >cut.pftrace
    local trace
    for trace in all.tar cut.pftrace "$testdata"/{ring-buffer,dump-at-max,mixed-heap-perf}.pftrace; do
        cat "$trace" >input
        answers >wanted
        "$t2p" export-db "$trace" input
        answers | diff wanted -
        cat wanted >>all
    done
    grep -q '"bytes_per_second"' all
    grep -q '"java_heap"' all
    grep -q '"change"' all

    cat all.tar >input
    answers --symbols "$testdata/symbols" >wanted
    "$t2p" export-db all.tar input
    answers --symbols "$testdata/symbols" | diff wanted -
    grep -q demo.cc:61 wanted
}

@test "options work on an export as on its trace" {
    every_kind all.tar
    "$t2p" export-db all.tar all.db
    same_profiles all.tar all.db --per-interval
    same_profiles all.tar all.db --dump peak --symbols "$testdata/symbols"
    same_profiles all.tar all.db --merge --thread-labels --from 0.1s
    "$t2p" export-db "$testdata/obfuscated.pftrace" java.db
    same_profiles "$testdata/obfuscated.pftrace" java.db --proguard-map "$testdata/obfuscated-mapping.txt"

    head -c 9000 "$demo" >cut.pftrace
    "$t2p" export-db cut.pftrace cut.db
    run -1 "$t2p" profile --strict cut.db
    contains "$output" "--strict does not accept"
}

@test "the names that were found are exported" {
    local trace names
    for trace in demo-stripped obfuscated; do
        names=(--symbols "$testdata/symbols" --proguard-map "$testdata/obfuscated-mapping.txt")
        "$t2p" export-db "${names[@]}" "$testdata/$trace.pftrace" named.db
        "$t2p" profile "${names[@]}" -o wanted.pb.gz "$testdata/$trace.pftrace"
        "$t2p" profile -o got.pb.gz named.db
        cmp wanted.pb.gz got.pb.gz
        sqlite3 named.db "SELECT name FROM frames" >>names
    done
    grep -q leak_session_cache names
    grep -q com.example.Level.load names
}

@test "a filtered export gives the filtered profiles" {
    every_kind all.tar
    local filter
    for filter in --pid=23795 --java-heap --tid=24032; do
        "$t2p" export-db "$filter" all.tar part.db
        [[ -z $(sqlite3 part.db "PRAGMA foreign_key_check") ]]
        same_profiles all.tar part.db --format folded "$filter"
    done
    "$t2p" export-db --dump 7 "$demo" part.db
    run -0 "$t2p" profile --format folded -o got part.db
    contains "$output" "numbered from 1 again"
    "$t2p" profile --format folded --dump 7 -o - "$demo" | diff - got
}

# same_rows FIXTURE EXPORT: but for the ids of callsites, which are numbered anew.
same_rows() {
    local name columns
    while IFS='|' read -r name columns; do
        sqlite3 -readonly "$1" "SELECT $columns FROM $name" | sort >wanted.rows
        [[ -s wanted.rows || $1 != "$version_1" ]]
        sqlite3 "$2" "SELECT $columns FROM $name" | sort | diff wanted.rows -
    done < <(sqlite3 -readonly "$1" "SELECT m.name, group_concat(c.name)
        FROM sqlite_master m, pragma_table_info(m.name) c WHERE c.name != 'callsite_id'
        AND NOT (m.name LIKE '%callsites' AND c.name IN ('id', 'parent_id')) GROUP BY 1")
    [[ -e wanted.rows ]]
}

@test "a file of version 1 opens whole" {
    every_kind all.tar
    "$t2p" profile --format folded --symbols "$testdata/symbols" --output-dir wanted all.tar
    "$t2p" profile --format folded --output-dir got "$version_1"
    diff -r wanted got

    "$t2p" export-db "$version_1" again.db
    [[ $(sqlite3 again.db "PRAGMA application_id; PRAGMA user_version; PRAGMA integrity_check;
        PRAGMA foreign_key_check") == $'1412583492\n2\nok' ]]
    same_rows "$version_1" again.db
}

@test "a file of version 1 says that it has no weights" {
    run -0 "$t2p" top --perf --weights "$version_1"
    contains "$output" "--weights has no effect"
}

@test "a file of version 2 opens whole" {
    every_format all.tar
    "$t2p" profile --format folded --weights --output-dir wanted all.tar
    "$t2p" profile --format folded --weights --output-dir got "$version_2"
    diff -r wanted got
    "$t2p" export-db "$version_2" again.db
    same_rows "$version_2" again.db
}

@test "an export of any format gives its answers" {
    local file call words
    for file in "$testdata"/burn/burn-{two-events.perf.data,fp.perf-script.txt}.zst \
        "$root"/test/fuzz/seeds/{simpleperf/off-cpu,perf_data/{forks,kernel},folded/counts,hprof/android} \
        "$root"/test/fuzz/seeds/{pprof/{two-events,in-use,own-java},trace/{counters,tasks}}; do
        "$t2p" export-db "$file" export.db
        for call in 'info --json' 'top --json --by function' 'top --by process --to 1s' 'top --tree'; do
            read -ra words <<<"$call"
            cat "$file" >input
            "$t2p" "${words[@]}" input >wanted 2>&1 || echo "status $?" >>wanted
            cp export.db input
            "$t2p" "${words[@]}" input >got 2>&1 || echo "status $?" >>got
            diff wanted got
        done
        same_profiles "$file" export.db --symbols "$testdata/burn" --thread-labels
    done
}

@test "a database is only read, under any name" {
    mkdir in
    cp "$version_1" "in/file:a?mode=rw"
    cp "$version_1" in/:memory:
    cd in
    [[ $(rows "file:a?mode=rw" "SELECT count(*) FROM dumps") == 13 ]]
    [[ $(rows :memory: "SELECT count(*) FROM dumps") == 13 ]]
    cmp "$version_1" :memory:
    [[ $(find . -type f | wc -l) == 2 ]]
}

@test "sound edits are taken, and totals follow them" {
    edited "DELETE FROM heap_changes WHERE id % 2 = 0; DELETE FROM perf_samples WHERE id < 10;
        DELETE FROM symbols WHERE frame_id = 1; INSERT INTO symbols VALUES (NULL, 1, 0, '', '_Z4minev', '', 0);
        ALTER TABLE frames ADD COLUMN note; CREATE TABLE mine(a); CREATE INDEX up ON callsites(parent_id);
        CREATE TRIGGER t AFTER DELETE ON dumps BEGIN SELECT 1; END;
        UPDATE callsites SET id = id * 1000, parent_id = parent_id * 1000;
        UPDATE heap_changes SET callsite_id = callsite_id * 1000;
        UPDATE perf_samples SET callsite_id = callsite_id * 1000; PRAGMA journal_mode = WAL"
    [[ $(rows edited.db "SELECT name FROM frames WHERE id = 1") == "mine()" ]]
    [[ $(rows edited.db "SELECT count(*) FROM perf_samples") == 700 ]]
    [[ $(rows edited.db "SELECT allocated_bytes FROM dumps WHERE id = 11") == \
        "$(sqlite3 edited.db "SELECT sum(allocated_bytes) FROM heap_changes WHERE dump_id <= 11")" ]]
}

@test "other files are refused by name" {
    refused "PRAGMA user_version = 3; DROP TABLE frames" "schema version 3, which is newer"
    refused "PRAGMA application_id = 0" "export-db\` did not write it"
    local size
    for size in 20 100 8192 $(($(wc -c <"$version_1") - 1)); do
        head -c "$size" "$version_1" >cut.db
        run -1 "$t2p" query cut.db "SELECT 1"
        contains "$output" "cut.db: the database is cut short, at byte $size"
    done
    run -1 "$t2p" decompress_packets "$version_1" out
    contains "$output" "holds no packets"
    run -1 "$t2p" bundle "$version_1" out
    contains "$output" "holds no packets"
    [[ ! -e out ]]
}

@test "anything but a plain table is refused" {
    local aside="PRAGMA legacy_alter_table = ON; ALTER TABLE threads RENAME TO old;"
    refused "$aside CREATE VIEW threads AS SELECT * FROM old" "threads is missing from the database, or is not"
    refused "$aside CREATE TRIGGER threads AFTER DELETE ON old BEGIN SELECT 1; END" "not a plain table"
    refused "$aside CREATE VIRTUAL TABLE threads USING fts4(id, process_id, tid, name)" "not a plain table"
    refused "$aside CREATE TABLE threads(id, process_id, tid, name AS ('a'))" "generated column"
    refused "$aside CREATE TABLE threads AS SELECT * FROM old, (SELECT 1 UNION SELECT 2)" "used twice"
    refused "ALTER TABLE threads DROP COLUMN tid" "no such column: threads.tid"
}

@test "a wrong value is refused with its table and row" {
    refused "DELETE FROM mappings WHERE id = 1" "mapping_id is 1, which is the id of no row of mappings"
    refused "UPDATE perf_samples SET thread_id = 4294967297 WHERE id = 5" "table perf_samples, id 5: thread_id"
    refused "UPDATE threads SET tid = 4294967296" "must be from 0 to 4294967295"
    refused "UPDATE dumps SET is_changed = 2" "must be from 0 to 1"
    refused "UPDATE heap_changes SET freed_bytes = -1" "freed_bytes is -1"
    refused "UPDATE heap_changes SET freed_bytes = 1.5" "freed_bytes is not an integer"
    refused "UPDATE frames SET recorded_name = x'41'" "recorded_name is not text"
    refused "UPDATE processes SET name = cast(x'c3' AS TEXT)" "not UTF-8"
    refused "UPDATE processes SET name = cast(x'410042' AS TEXT)" "holds a NUL"
    refused "UPDATE heaps SET file_label = '/../a'" "file_label must be"
    refused "UPDATE heaps SET file_label = hex(zeroblob(81))" "file_label must be"
    refused "UPDATE heaps SET kind = 'perf'" "kind is neither"
    refused "UPDATE heaps SET has_idle_size = 1" "a Java heap has no"
}

@test "rows that do not fit together are refused" {
    refused "UPDATE callsites SET parent_id = id WHERE id = 3" "no earlier row of callsites"
    refused "UPDATE callsites SET parent_id = 2 WHERE id = 1" "no earlier row of callsites"
    refused "UPDATE callsites SET frame_id = 1" "ends the same callstack"
    refused "UPDATE java_nodes SET parent_id = 7 WHERE id = 1" "no earlier row of java_nodes"
    refused "UPDATE java_nodes SET dump_id = 1 WHERE id = 4" "its parent is in another dump"
    refused "UPDATE java_nodes SET dump_id = 1" "another kind of heap"
    refused "UPDATE heap_changes SET dump_id = 13" "another kind of heap"
    refused "UPDATE dumps SET stands_alone = 0" "stands_alone must be 1"
    refused "UPDATE dumps SET number = 2 WHERE id = 3" "must come in order"
    refused "UPDATE dumps SET timestamp_ns = 1 WHERE id = 3" "must come in order"
    refused "UPDATE dumps SET heap_id = 2 WHERE id = 1" "must come in order"
    refused "UPDATE dumps SET packet_time_ns = -1" "packet_time_ns is negative"
    refused "INSERT INTO heaps VALUES (9, 1, 'heap', 'a', 'a', 0)" "id 9: the heap has no dump"
    refused "UPDATE heap_changes SET idle_bytes = 1 << 62 WHERE id IN (1, 99)" "too large to add up"
    refused "UPDATE java_nodes SET live_count = 1 << 62" "too large to add up"
}

@test "trees are refused past their limits, and not before" {
    chain() { # TABLE LENGTH COLUMNS
        echo "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < $2)
            INSERT INTO $1 SELECT 1000 + i, $3 FROM n;"
    }
    local parent="nullif(999 + i, 1000)"
    edited "$(chain callsites 65536 "$parent, 1, 0") $(chain java_nodes 4099 "13, $parent, 1, 1, 1")
        UPDATE perf_samples SET callsite_id = 66536 WHERE id = 1"
    [[ $(rows edited.db "SELECT max(depth) FROM callsites") == 65535 ]]
    refused "$(chain callsites 65537 "$parent, 1, 0")" "deeper than 65536"
    refused "$(chain java_nodes 4100 "13, $parent, 1, 1, 1")" "longer than 4099"
    refused "$(chain callsites 30000 "$parent, 1, 0") $(chain perf_samples 30000 "0, 1, 1000 + i, 1, 0")" \
        "frames in all"
}

@test "the export appears whole or not at all" {
    mkdir out
    echo earlier >out/a.db
    run -1 prlimit --fsize=50000 "$t2p" export-db "$demo" out/a.db
    contains "$output" "cannot write out/a.db"
    run -1 "$t2p" export-db "$testdata/stripped/demo" out/a.db
    echo pages >out/a.db-wal
    run -1 "$t2p" export-db "$demo" out/a.db
    contains "$output" "while out/a.db-wal is there"
    rm out/a.db-wal
    [[ $(ls -A out) == a.db && $(<out/a.db) == earlier ]]
    "$t2p" export-db "$demo" out/a.db
    [[ $(ls -A out) == a.db && $(sqlite3 out/a.db "SELECT count(*) FROM dumps") == 11 ]]
}

@test "the export never overwrites its input" {
    cp "$demo" trace
    ln -s trace link
    run -1 "$t2p" export-db trace link
    contains "$output" "which is the input"
    # shellcheck disable=SC2094
    run -1 "$t2p" export-db - trace <trace
    cmp "$demo" trace
}

@test "the export can go through a pipe, but not to a terminal" {
    mkdir temporary
    TMPDIR=temporary "$t2p" export-db - - <"$demo" | cat >piped.db
    [[ -z $(ls -A temporary) ]]
    [[ $(sqlite3 piped.db "PRAGMA integrity_check") == ok ]]
    same_profiles "$demo" piped.db
    run -2 script -qec "'$t2p' export-db '$demo' -" /dev/null
}
