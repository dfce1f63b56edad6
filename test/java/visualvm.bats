#!/usr/bin/env bats
# What `hprof` writes, read by VisualVM's library.
# shellcheck disable=SC2154 # helpers.bash and bats set these

load ../cli/helpers

# read_with_visualvm FILE CLASS
read_with_visualvm() {
    java -cp "$VISUALVM_HEAP_JAR" "$root/test/java/ReadHprof.java" "$@"
}

@test "VisualVM finds the leaked screens, their size and their holder in a heap graph" {
    "$t2p" hprof "$testdata/java/screens-weak.pftrace.zst" out.hprof
    local count retained path
    read -r count retained path < <(read_with_visualvm out.hprof demo.Screen)
    [[ $count == 6 && $path == "listeners elementData [] this\$0" ]]
    # It adds a header of its own to each of the 24 objects.
    ((retained >= 6000258 && retained <= 6000258 + 24 * 16))
}

@test "VisualVM sees the same in a JVM's dump and in our copy of it" {
    zstd -dq "$testdata/java/screens-after.hprof.zst" -o jvm.hprof
    "$t2p" hprof jvm.hprof copy.hprof
    diff <(read_with_visualvm jvm.hprof "demo.Screen\$Refresh" | cut -d' ' -f1,3-) \
        <(read_with_visualvm copy.hprof "demo.Screen\$Refresh" | cut -d' ' -f1,3-)
    [[ $(read_with_visualvm copy.hprof demo.Screen) == "6 "* ]]
}
