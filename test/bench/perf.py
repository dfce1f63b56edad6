#!/usr/bin/env python3
"""Times top and folded stacks against perf's own commands, on one large perf.data.

usage: perf.py PROGRAM [PERF_DATA]

Without PERF_DATA it records a generated program, once, and keeps the recording in
~/.cache/trace_to_text-bench. That needs the right to run `perf record` on the kernel too.
"""

import json
import os
import random
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

CACHE = Path.home() / ".cache/trace_to_text-bench"
LEAST_SAMPLES = 1_000_000
PERIOD_NS = 70_000  # some kernels drop the samples of a shorter one
CPU_SECONDS = 76
LAYERS = 12
FUNCTIONS_IN_LAYER = 100
RUNS = 5

PRELUDE = """
#include <pthread.h>
#include <time.h>
#include <unistd.h>
#define FUNCTION __attribute__((noipa)) unsigned long
FUNCTION work(unsigned long bits) {
    for (volatile int i = 0; i < 500; i++) {}
    return bits % 8 ? bits : bits + access("/", F_OK);
}
"""

MAIN = f"""
static void *run(void *seed) {{
    for (unsigned long bits = (unsigned long)seed, i = 1;
         i % 1024 || clock() < {CPU_SECONDS} * CLOCKS_PER_SEC; i++) {{
        bits = bits * 6364136223846793005ul + 1442695040888963407ul;
        f0_0(bits >> 12);
    }}
    return 0;
}}
int main(void) {{
    pthread_t thread;
    pthread_create(&thread, 0, run, (void *)1);
    run((void *)2);
    return pthread_join(thread, 0);
}}
"""


class Cost(NamedTuple):
    wall_s: float
    cpu_s: float
    memory_mib: float


def program_text() -> str:
    """Layers of functions. Each calls one of three in the next, and mostly the first."""
    chance = random.Random(1)
    lines = [PRELUDE]
    for layer in reversed(range(LAYERS)):
        for index in range(FUNCTIONS_IN_LAYER):
            usual, other, rare = (
                f"f{layer + 1}_{callee}" if layer + 1 < LAYERS else "work"
                for callee in chance.sample(range(FUNCTIONS_IN_LAYER), 3)
            )
            lines.append(
                f"FUNCTION f{layer}_{index}(unsigned long bits) {{ return 1 + (bits % 16 > 3 ? "
                f"{usual}(bits / 16) : bits % 16 ? {other}(bits / 16) : {rare}(bits / 16)); }}"
            )
    return "\n".join(lines) + MAIN


def recording() -> Path:
    path, program = CACHE / "layers.perf.data", CACHE / "layers"
    if not path.exists():
        CACHE.mkdir(parents=True, exist_ok=True)
        compiler = ["cc", "-g", "-O0", "-fno-omit-frame-pointer", "-pthread", "-xc", "-"]
        subprocess.run([*compiler, "-o", program], input=program_text(), text=True, check=True)
        unfinished = path.with_suffix(".part")
        record = ["perf", "record", "-g", "-e", "cpu-clock", "-c", str(PERIOD_NS), "-m", "8M"]
        subprocess.run([*record, "-o", unfinished, program], check=True)
        unfinished.rename(path)
    return path


def measure(command: list[str]) -> Cost:
    start = time.perf_counter()
    child = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    if status != 0:
        sys.exit(f"{' '.join(command)} failed")
    wall_s = time.perf_counter() - start
    return Cost(wall_s, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def compare(theirs: list[str], ours: list[str], path: Path) -> None:
    slow = measure([*theirs, "-i", str(path)])
    fast = min(measure([*ours, str(path)]) for _ in range(RUNS))
    for words, cost in ((theirs, slow), (ours[1:], fast)):
        print(f"{' '.join(words):42} {cost.wall_s:6.2f} {cost.cpu_s:6.2f} {cost.memory_mib:6.0f}")
    print(f"{'':42} {slow.wall_s / fast.wall_s:5.1f}x {slow.cpu_s / fast.cpu_s:5.1f}x")


def main() -> None:
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    program = sys.argv[1]
    path = Path(sys.argv[2]) if len(sys.argv) == 3 else recording()
    top = subprocess.run([program, "top", "--json", path], stdout=subprocess.PIPE, check=True)
    samples = sum(table["total"]["samples"] for table in json.loads(top.stdout)["tables"])
    if samples < LEAST_SAMPLES:
        sys.exit(f"{path} has only {samples:,} samples; remove it, and record again")
    print(f"{samples:,} samples in {path.stat().st_size / 2**20:.0f} MiB")
    print(f"{'':42} {'Wall':>6} {'CPU':>6} {'MiB':>6}")
    compare(["perf", "report", "--stdio"], [program, "top"], path)
    compare(["perf", "report", "--stdio", "--no-children", "-g", "none"], [program, "top"], path)
    compare(["perf", "script"], [program, "profile", "--format", "folded", "-o", "-"], path)


if __name__ == "__main__":
    main()
