# What the tests of query and export-db share.
# shellcheck disable=SC2154,SC2034 # helpers.bash sets variables, and the tests use these

demo=$testdata/demo-continuous.pftrace

# Has rows in every table. It is `export-db --symbols testdata/symbols` of every_kind's file, and
# stands for the files that users keep: never write it again.
version_1=$testdata/export-version-1.db

# The same for version 2: it is `export-db` of every_format's file, exported once more.
version_2=$testdata/export-version-2.db

every_format() {
    tar cf "$1" -C "$testdata" dump-at-max.pftrace -C "$root/test/fuzz/seeds" trace/java-heap \
        trace/counters perf_data/off-cpu pprof/cpu folded/counts
}

every_kind() {
    tar cf "$1" -C "$testdata" demo-continuous.pftrace perf-demo.pftrace buffer-overrun.pftrace \
        -C "$root/test/fuzz/seeds/trace" java-heap
}

# rows TRACE SQL [OPTION]...: the rows as CSV, without their heading.
rows() {
    local csv
    csv=$("$t2p" query --csv "$@" 2>/dev/null) || return
    tail -n +2 <<<"$csv"
}

# edited SQL: makes edited.db.
edited() {
    cp "$version_1" edited.db
    chmod u+w edited.db
    sqlite3 -bail edited.db "$1"
}

# same_profiles INPUT INPUT [OPTION]...
same_profiles() {
    rm -rf left right
    "$t2p" profile --output-dir left "$1" "${@:3}" &>/dev/null
    "$t2p" profile --output-dir right "$2" "${@:3}" &>/dev/null
    diff -r left right
}
