#!/usr/bin/env bats
# A large file is mapped and not read. That must not show in any result.
# shellcheck disable=SC2154 # the variables are from the helpers

load helpers

# 20 MiB of packets that hold only a field that nobody knows, 64 KiB each.
filler() {
    python3 -c '
import sys
body = b"\xba\x3e\x80\x80\x04" + b"x" * 65536 + b"\x50\x63"
sys.stdout.buffer.write((b"\x0a\x87\x80\x04" + body) * 320)'
}

assert_same_as_piped() {
    "$t2p" profile --format folded -o mapped "$1" 2>mapped.said
    "$t2p" profile --format folded -o piped < <(cat "$1") 2>piped.said
    [ -s mapped ]
    cmp mapped piped
    cmp mapped.said piped.said
}

@test "a mapped file gives what a pipe gives: whole, cut, damaged or with a container in it" {
    cat <(filler) "$testdata/demo-single.pftrace" <(filler | head -c 131090) >whole
    assert_same_as_piped whole
    head -c -1000 whole >shortened
    assert_same_as_piped shortened
    contains "$(cat mapped.said)" cut
    cat <(filler) <(head -c 3000000 /dev/zero) <(filler) <(gzip <"$testdata/demo-single.pftrace") >damaged
    assert_same_as_piped damaged
    contains "$(cat mapped.said)" zeros
}

@test "a file that shrinks while it is read is an error, not a crash" {
    filler >trace
    # The command waits for its reader, which empties the file before it goes on.
    run -1 bash -c "set -o pipefail; '$t2p' decompress_packets trace |
        { head -c 1 && : >trace && cat; } >/dev/null"
    contains "$output" "error: cannot"
}
