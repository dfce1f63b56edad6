#!/usr/bin/env bats
# Containers, damage and limits as the command shows them, and decompress_packets.
# shellcheck disable=SC2154 # helpers.bash and run set the variables

load helpers

trace=$testdata/demo-continuous.pftrace

last_dump() {
    "$t2p" profile --dump last --format folded -o - "$@"
}

# within_memory MEBIBYTES COMMAND...
within_memory() {
    (ulimit -v $(($1 * 1024)) && shift && "$@")
}

# double FILE TIMES: makes the file 2 to the power of TIMES as long.
double() {
    local i
    for ((i = 0; i < $2; i++)); do
        cat "$1" "$1" >doubled && mv doubled "$1"
    done
}

@test "containers are known by content, from a file or a pipe" {
    cp "$trace" raw
    gzip -c raw >1.pftrace
    zstd -qc raw >2.gz
    zip -q - raw >3.tar
    tar -cf 4.zst raw
    tar -czf 5.zip 3.tar
    expected=$(last_dump raw)
    contains "$expected" leak_session_cache
    for file in 1.pftrace 2.gz 3.tar 4.zst 5.zip; do
        [[ $(last_dump --strict "$file") == "$expected" ]]
        [[ $(last_dump --strict < <(cat "$file")) == "$expected" ]]
    done
}

@test "a sparse tar member has its holes filled" {
    # One packet of 1 MiB of zeros, in a field that is not looked into.
    printf '\n\x85\x80\x40\xa2\x02\x80\x80\x40' >sparse
    truncate -s +1M sparse
    cat "$trace" >>sparse
    tar -Scf sparse.tar sparse
    "$t2p" decompress_packets --strict sparse.tar | cmp - sparse
}

@test "damage is told on standard error and in the profile's comments" {
    { echo 'WARNING: linker' && cat "$trace"; } >damaged
    run -0 --separate-stderr "$t2p" profile --dump last -o out.pb damaged
    contains "$stderr" 'skipped 16 bytes at byte 0'
    grep -aq 'skipped 16 bytes at byte 0' out.pb
    [[ $(last_dump damaged) == "$(last_dump "$trace")" ]]
}

@test "--strict refuses damage and writes nothing" {
    head -c 15813 "$trace" >cut.pftrace
    run -1 "$t2p" profile --strict --output-dir out cut.pftrace
    contains "$output" 'cut off at byte 15813'
    [[ ! -e out ]]
}

@test "a wrong checksum is refused after all packets were read" {
    { gzip -c "$trace" | head -c -8 && printf '\0\0\0\0\1\102\0\0'; } >wrong.gz
    run -1 "$t2p" profile --output-dir out wrong.gz
    contains "$output" 'checksum is wrong'
    [[ ! -e out ]]
}

@test "a trace that went through a Windows shell is refused with the remedy" {
    LC_ALL=C sed 's/$/\r/' "$trace" >crlf
    iconv -f CP437 -t UTF-16 "$trace" >wide
    run -1 "$t2p" profile crlf
    contains "$output" CRLF
    contains "$output" 'adb pull'
    run -1 "$t2p" profile wide
    contains "$output" 'UTF-16 text'
}

@test "a profile and a folder are named when given where packets are needed" {
    "$t2p" profile --dump last -o own.pb.gz "$trace"
    run -1 "$t2p" decompress_packets own.pb.gz plain
    contains "$output" 'a pprof profile'
    run -1 "$t2p" profile tmp
    contains "$output" folder
}

@test "a database in a pipe is refused with the advice to give its path" {
    run -1 "$t2p" profile < <(printf 'SQLite format 3\0\20\0\1\1')
    contains "$output" 'give the path'
}

@test "a member's name cannot steer the terminal" {
    echo notes >$'a\e[2Jb'
    tar -cf names.tar $'a\e[2Jb'
    run -1 "$t2p" profile names.tar
    contains "$output" 'a\x1b[2Jb'
}

@test "a bomb is refused in little memory" {
    skip_if_sanitized
    head -c 16M /dev/zero | gzip >zeros.gz
    double zeros.gz 8
    gzip <zeros.gz | gzip >bomb
    run -1 within_memory 100 "$t2p" profile bomb
    contains "$output" 'which is the limit'
}

@test "a packet past the limit is refused before it is read" {
    skip_if_sanitized
    run -1 within_memory 100 "$t2p" profile \
        < <(printf '\n\x87\x80\x80\x80\x01\xaa\x02\x80\x80\x80\x80\x01' && cat /dev/zero)
    contains "$output" 'limit of 256 MiB'
}

@test "a false length and a long trace cost no memory" {
    skip_if_sanitized
    run -0 within_memory 100 last_dump --jobs 1 \
        < <(printf '\n\xff\xff\xff\x7f' && head -c 300M /dev/zero && cat "$trace")
    contains "$output" leak_session_cache
}

@test "decompress_packets gives a plain trace that converts alike" {
    run -0 "$t2p" decompress_packets "$testdata/deflate.pftrace" plain
    [[ -z $output ]]
    grep -aq leak_session_cache plain
    [[ $(last_dump plain) == "$(last_dump "$testdata/deflate.pftrace")" ]]
    gzip -c "$trace" | "$t2p" decompress_packets | cmp - "$trace"
}

@test "decompress_packets leaves junk out, or fails with --strict and keeps the old file" {
    { cat "$trace" && echo 'adb: device offline'; } >damaged
    run -0 "$t2p" decompress_packets damaged clean
    contains "$output" 'skipped 20 bytes at byte 16897'
    cmp clean "$trace"
    echo old >kept
    run -1 "$t2p" decompress_packets --strict damaged kept
    [[ $(<kept) == old && $(ls -A) == $'clean\ndamaged\nkept\ntmp' ]]
}

@test "decompress_packets warns when it joins traces" {
    tar -cf two.tar -C "$testdata" demo-single.pftrace perf-demo.pftrace
    run -0 "$t2p" decompress_packets two.tar joined
    contains "$output" 'share their sequence ids'
}

@test "decompress_packets never writes to its input, and reports a full disk" {
    cp "$trace" copy
    chmod u+w copy
    run -1 "$t2p" decompress_packets copy copy
    # shellcheck disable=SC2016 # the inner shell expands it
    run -1 bash -c '"$0" decompress_packets copy >>copy' "$t2p"
    contains "$output" 'also the output'
    cmp copy "$trace"
    run -1 "$t2p" decompress_packets copy /dev/full
    contains "$output" 'No space left'
}

@test "a packet that does not fit in memory is an error, not damage" {
    skip_if_sanitized
    run -1 within_memory 100 "$t2p" profile \
        < <(cat "$trace" && printf '\n\x86\x80\x80\x64\xa2\x02\x80\x80\x80\x64' && head -c 200M /dev/zero)
    contains "$output" 'out of memory'
}
