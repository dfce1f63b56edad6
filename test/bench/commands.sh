#!/bin/bash
# Times the other commands beside `profile` on large workloads, as the best of runs taken in turns.
# usage: commands.sh PROGRAM SHARED
set -euo pipefail

program=$1
shared=$2
runs=7
cache=${XDG_CACHE_HOME:-$HOME/.cache}/trace_to_text-bench
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT

find_trace() {
    trace=$shared/corpus/linux/$1.pftrace
    [[ -f $trace ]] || trace=$cache/$1.pftrace
    if [[ ! -f $trace ]]; then
        mkdir -p "$cache"
        python3 "$shared/tools/make_workload.py" "$1" "$trace.part"
        mv "$trace.part" "$trace"
    fi
}

measure() {
    local output=()
    case $1 in
    profile) output=(--output-dir "$folder/output") ;;
    report) output=(-o "$folder/output") ;;
    export-db) output=("$folder/output") ;;
    esac
    rm -rf "$folder/output"
    command time -a -o "$folder/$1.times" -f '%e %U %S %M' \
        "$program" "$1" --quiet "$trace" "${output[@]}" >/dev/null
}

# Takes a workload, and the commands that have an answer for it.
compare() {
    local workload=$1 name
    shift
    find_trace "$workload"
    rm -f "$folder"/*.times
    for _ in $(seq "$runs"); do
        for name in "$@"; do
            measure "$name"
        done
    done
    for name in "$@"; do
        sort -n "$folder/$name.times" | awk -v row="$(printf '%-16s %-9s' "$workload" "$name")" \
            'NR == 1 { printf "%s %6.2f %6.2f %6.0f\n", row, $1, $2 + $3, $4 / 1024 }'
    done
}

printf '%-16s %-9s %6s %6s %6s\n' workload command wall CPU MiB
compare clang-large profile info top leaks diff report export-db
compare heap-continuous profile info top leaks diff report export-db
compare heap-single profile info top report export-db
compare perf profile info top report export-db
