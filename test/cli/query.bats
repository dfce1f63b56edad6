#!/usr/bin/env bats
# query, and the tables that it shares with export-db.
# shellcheck disable=SC2154 # the helpers and bats set these

load helpers
load database_helpers

@test "the manual's queries give rows, and the same ones in sqlite3" {
    every_kind all.tar
    "$t2p" export-db --symbols "$testdata/symbols" all.tar all.db
    awk '/^\.Sh EXAMPLES/ { on = 1 } /^\.Ed/ { file = "" } file { print >file }
        on && /^\.Bd/ { file = "example" ++n ".sql" }' "$root/man/trace_to_text.5"
    [[ -s example6.sql ]]
    for sql in example*.sql; do
        "$t2p" query --json --symbols "$testdata/symbols" all.tar "$(<"$sql")" >"$sql.json"
        jq -e 'length > 0' "$sql.json"
        diff <(jq . "$sql.json") <(sqlite3 -json all.db <"$sql" | jq .)
    done
    jq -e '.[10] == {pid: 23501, heap: "libc.malloc", number: 11, live_bytes: 5730448}' example1.sql.json
    jq -e 'any(.function | contains("make_entry"))' example3.sql.json
}

@test "the manual lists every table and view with its columns" {
    "$t2p" export-db "$demo" demo.db
    sqlite3 demo.db "SELECT m.name || ' : No ' || group_concat(c.name, ', ')
        FROM sqlite_master m, pragma_table_info(m.name) c
        WHERE m.type = 'view' OR m.type = 'table' AND c.name != 'id' GROUP BY m.name" | sort >real
    sed -n 's/\*//g; s/^\.It Sy //p' "$root/man/trace_to_text.5" | sort | diff real -
}

@test "a function's live bytes are those of the profile" {
    "$t2p" profile --symbols "$testdata/symbols" --dump 7 --format folded -o stacks "$demo"
    local wanted
    wanted=$(awk '/leak_session_cache/ { sum += $NF } END { print sum }' stacks)
    ((wanted > 0))
    run -0 rows "$demo" --symbols "$testdata/symbols" "WITH RECURSIVE below(id) AS (
        SELECT c.id FROM callsites c JOIN symbols USING (frame_id) WHERE name LIKE '%leak_session_cache%'
        UNION SELECT c.id FROM callsites c JOIN below b ON c.parent_id = b.id)
        SELECT sum(live_bytes) FROM samples WHERE dump_id = 7 AND callsite_id IN below"
    [[ $output == "$wanted" ]]
}

@test "samples is the sum of the changes, with idle bytes and dumps that stand alone" {
    edited "UPDATE dumps SET stands_alone = 1 WHERE id IN (4, 5, 9);
        UPDATE heap_changes SET idle_bytes = id WHERE id % 3 = 0;
        UPDATE heaps SET has_idle_size = 1 WHERE id = 1;
        INSERT INTO heap_changes SELECT id + 1000, dump_id, callsite_id, 1, 20, 0, 3, 4, 1, 0, 0, 0, 0
            FROM heap_changes WHERE id % 7 = 0"
    sqlite3 -csv edited.db "SELECT d.id, callsite_id, sum(c.allocated_count), sum(c.allocated_bytes),
            sum(c.allocated_count - freed_count), sum(c.allocated_bytes - freed_bytes),
            sum(idle_bytes * (dump_id = d.id))
        FROM dumps d JOIN heap_changes c ON dump_id <= d.id AND dump_id >= (SELECT max(id) FROM dumps
            WHERE id <= d.id AND (stands_alone OR number = 1)) GROUP BY 1, 2" | cut -d, -f1,3- |
        tr -d '\r' | sort >model
    local sql="SELECT dump_id, allocated_count, allocated_bytes, live_count, live_bytes, idle_bytes
        FROM samples" times
    rows edited.db "$sql" | sort | diff model -

    times=$(sqlite3 edited.db "SELECT group_concat(timestamp_ns) FROM dumps WHERE id IN (2, 3, 7, 8, 11)")
    rows edited.db "$sql" --timestamps "$times" | sort | diff <(grep -E '^(2|3|7|8|11),' model) -
    [[ $(rows edited.db "SELECT count(*) FROM named_dumps d WHERE kind = 'heap' AND live_bytes !=
        (SELECT sum(live_bytes) FROM samples WHERE dump_id = d.id)" --timestamps "$times") == 0 ]]
}

@test "a table is filled however the statement comes to use it" {
    [[ $(rows "$demo" "SELECT count(*) FROM dumps") == 11 ]]
    [[ $(rows "$demo" "SELECT count(*) FROM heaps JOIN processes USING (id)") == 1 ]]
    [[ $(rows "$demo" "SELECT 11 IN (SELECT 1 + 10 FROM main.\"DUMPS\")") == 1 ]]
    [[ $(rows "$demo" "SELECT count(*) FROM named_dumps") == 11 ]]
    [[ $(rows "$demo" "SELECT count(*) FROM pragma_table_info('threads'), json_each('[1, 2]')") == 8 ]]
}

@test "REGEXP matches as it does in sqlite3" {
    local sql="SELECT count(*) FROM symbols WHERE name REGEXP '(leak|grow)_[a-z]+\('"
    "$t2p" export-db --symbols "$testdata/symbols" "$demo" demo.db
    run -0 rows demo.db "$sql"
    ((output > 0 && output == $(sqlite3 demo.db "$sql")))
    run -0 rows "$demo" "SELECT 'ab' REGEXP column1 FROM (VALUES ('^a'), ('^b'), (NULL), ('b$'))"
    [[ $output == $'1\n0\n""\n1' ]]
    run -1 "$t2p" query "$demo" "SELECT 'a' REGEXP '('"
    contains "$output" "REGEXP takes an extended regular expression"
}

@test "filters choose the rows" {
    every_kind all.tar
    local counts="SELECT (SELECT count(*) FROM processes), (SELECT count(*) FROM dumps),
        (SELECT count(*) FROM perf_samples), (SELECT count(*) FROM java_nodes),
        (SELECT count(*) FROM warnings), (SELECT count(*) > 0 FROM frames)"
    [[ $(rows all.tar "$counts") == 4,13,709,7,2,1 ]]
    [[ $(rows all.tar "$counts" --pid 23501) == 1,11,0,0,0,1 ]]
    [[ $(rows all.tar "$counts" --process com.example.app) == 1,1,0,7,0,0 ]]
    [[ $(rows all.tar "$counts" --perf) == 4,0,709,0,0,1 ]]
    [[ $(rows all.tar "$counts" --heap libc.malloc) == 4,12,0,0,2,1 ]]
    [[ $(rows all.tar "SELECT number, is_last FROM dumps" --pid 23501 --dump peak) == 6,1 ]]

    local chosen=(--tid 24032 --from 0.2s --to 1s) wanted
    wanted=$("$t2p" profile --format folded -o - "${chosen[@]}" "$testdata/perf-demo.pftrace" |
        awk '{ sum += $NF } END { print sum }')
    ((wanted > 0 && wanted < 709))
    [[ $(rows "$testdata/perf-demo.pftrace" "SELECT count(*) FROM perf_samples" "${chosen[@]}") == "$wanted" ]]
}

@test "a filter that selects nothing is told" {
    run -1 "$t2p" query --pid 7 "$demo" "SELECT 1"
    contains "$output" "the trace has the pid 23501"
    run -0 "$t2p" query --pid 7,23501 "$demo" "SELECT 1"
    contains "$output" "--pid 7 selects nothing"
}

@test "a trace with no profile can be asked why, from a pipe too" {
    run -0 --separate-stderr "$t2p" query --symbols "$testdata/symbols" - \
        "SELECT name FROM statistics" <"$testdata/rejected-concurrent.pftrace"
    contains "$output" rejected_concurrent
    contains "$stderr" warning
}

@test "a table is aligned, and safe for a terminal" {
    run -0 "$t2p" query "$demo" "SELECT 'wide' || char(27) AS text, 5 AS n, x'00ff' AS blob
        UNION ALL SELECT NULL, -1000, cast(x'ff' AS TEXT)"
    diff - <(echo "$output") <<'END'
text          n  blob
wide\x1b      5  00ff
          -1000  �
END
    run -0 script -qec "'$t2p' query --csv '$demo' 'SELECT char(27) AS a'" /dev/null
    contains "$output" '\x1b'
}

@test "CSV keeps its text, and holds no formula" {
    run -0 "$t2p" query --csv "$demo" "SELECT column1 AS \"=a\", column2 AS b FROM (VALUES
        ('=1+1', -3), (char(9) || ' @x', -0.5), ('-2', NULL), ('+1', ''), ('＝1', -1e999),
        ('a,\"b\"', 'c' || char(10) || 'd'), ('a=b', 'a;b'))"
    diff - <(echo "$output") <<'END'
"'=a",b
"'=1+1",-3
"'	 @x",-0.5
"'-2",
"'+1",""
"'＝1","'-Inf"
"a,""b""","c
d"
a=b,"a;b"
END
}

@test "JSON keeps the types" {
    run -0 "$t2p" query --json "$demo" "SELECT 9007199254740993 AS i, 0.1 + 0.2 AS r, NULL AS n,
        'a\"' || char(27) AS t, x'01' AS b"
    contains "$output" '{"i": 9007199254740993, "r": 0.30000000000000004, "n": null, "t": "a\"\u001b", "b": "01"}'
    [[ $("$t2p" query --json "$demo" "SELECT * FROM threads") == "[]" ]]
    run -2 "$t2p" query --json "$demo" "SELECT * FROM heaps, dumps"
    contains "$output" "two columns are named id"
    run -2 "$t2p" query --json --csv "$demo" "SELECT 1"
}

@test "rows stream, and a long table has one heading" {
    local count="WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT i FROM n" format
    for format in --csv --json --jobs=1; do
        [[ $("$t2p" query "$format" "$demo" "$count" 2>/dev/null | head -3 | wc -l) == 3 ]]
    done
    "$t2p" query "$demo" "$count LIMIT 200000" | tr -d ' ' | diff <(echo i && seq 200000) -
}

@test "a statement can only read" {
    local sql
    for sql in "ATTACH 'made.db' AS a" "VACUUM INTO 'made.db'" "DELETE FROM dumps RETURNING id" \
        "CREATE TEMP TABLE t(a)" "PRAGMA temp_store_directory = '.'" COMMIT; do
        run -2 "$t2p" query "$demo" "$sql"
        contains "$output" "query only reads"
    done
    run -2 "$t2p" query "$demo" "SELECT 1; VACUUM INTO 'made.db'"
    contains "$output" "one statement"
    run -1 "$t2p" query "$demo" "SELECT load_extension('missing')"
    contains "$output" "not authorized"
    [[ ! -e made.db ]]
}

@test "a mistake in the SQL is told before the trace is read" {
    run -2 "$t2p" query missing.pftrace "SELECT nmae FROM frames"
    contains "$output" "no such column: nmae"
    run -2 "$t2p" query missing.pftrace " /* nothing */ "
    contains "$output" "no SELECT"
    run -2 "$t2p" query missing.pftrace "SELECT :pid"
    contains "$output" "parameter"
    run -1 "$t2p" query "$demo" "SELECT json('{')"
    contains "$output" "malformed JSON"
    run -0 "$t2p" query "$demo" -- $'-- a comment\r\nSELECT 1; -- and another'
}
