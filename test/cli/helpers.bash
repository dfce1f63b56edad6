# What every bats file needs. Each test runs in an empty folder of its own.
# shellcheck disable=SC2034 # the variables are for the files that load this one

bats_require_minimum_version 1.5.0

root=$(cd "$BATS_TEST_DIRNAME/../.." && pwd)
t2p=${BUILD:-$root/build}/trace_to_text
testdata=$root/testdata

unset PERFETTO_BINARY_PATH PERFETTO_PROGUARD_MAP PERFETTO_SYMBOLIZER_MODE BREAKPAD_SYMBOL_DIR
# A sanitizer's report must not pass for one of our own failures.
export ASAN_OPTIONS=exitcode=99 UBSAN_OPTIONS=exitcode=99 TSAN_OPTIONS=exitcode=99

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    mkdir tmp
    export TMPDIR=$BATS_TEST_TMPDIR/tmp
}

pprof() {
    go tool pprof "$@"
}

# Sanitizers reserve terabytes of address space, and replace malloc.
skip_if_sanitized() {
    [[ -z ${SANITIZE:-} ]] || skip "needs the plain build"
}

# contains TEXT PART, and lacks TEXT PART: they show the text when they fail.
contains() {
    [[ $1 == *"$2"* ]] || { printf 'wanted "%s" in:\n%s\n' "$2" "$1" && false; }
}

lacks() {
    [[ $1 != *"$2"* ]] || { printf 'did not want "%s" in:\n%s\n' "$2" "$1" && false; }
}
