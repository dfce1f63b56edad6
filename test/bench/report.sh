#!/bin/bash
# Times `report` beside `profile` on large workloads, as the best of five runs taken in turns.
# usage: report.sh PROGRAM MAKE_WORKLOAD
set -euo pipefail

program=$1
make_workload=$2
cache=${XDG_CACHE_HOME:-$HOME/.cache}/trace_to_text-bench
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT

measure() {
    rm -rf "$folder/output"
    command time -a -o "$folder/$1" -f '%e %U %S %M' "$program" "$@" "$folder/output" >/dev/null
}

mkdir -p "$cache"
printf '%-12s %-8s %6s %6s %6s\n' workload command wall CPU MiB
for workload in perf heap-single; do
    trace=$cache/$workload.pftrace
    if [[ ! -f $trace ]]; then
        python3 "$make_workload" "$workload" "$trace.part"
        mv "$trace.part" "$trace"
    fi
    rm -f "$folder/profile" "$folder/report"
    for _ in 1 2 3 4 5; do
        measure profile "$trace" --output-dir
        measure report "$trace" -o
    done
    for name in profile report; do
        sort -n "$folder/$name" | awk -v row="$(printf '%-12s %-8s' "$workload" "$name")" \
            'NR == 1 { printf "%s %6.2f %6.2f %6.0f\n", row, $1, $2 + $3, $4 / 1024 }'
    done
done
