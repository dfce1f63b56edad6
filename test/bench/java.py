#!/usr/bin/env python3
"""Times the questions about Java heaps.

usage: java.py PROGRAM MAKE_WORKLOAD

The inputs take 1.8 GB in ~/.cache/trace_to_text-bench, and are made on the first run.
"""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

HERE = Path(__file__).resolve().parent
CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "trace_to_text-bench"
WORKLOAD_OBJECTS = 2_000_000
RUNS = 3
PEER_SECONDS = int(os.environ.get("PEER_SECONDS", "60"))
TIMED_OUT = 124

Command = list[str | Path]


class Cost(NamedTuple):
    wall_s: float
    peak_mib: float
    is_finished: bool


def measure_once(command: Command) -> Cost:
    start = time.perf_counter()
    child = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    child.returncode = os.waitstatus_to_exitcode(status)
    if child.returncode not in (0, TIMED_OUT):
        sys.exit(f"failed: {' '.join(map(str, command))}")
    return Cost(time.perf_counter() - start, usage.ru_maxrss / 1024, child.returncode == 0)


def measure(label: str, command: Command, runs: int = RUNS) -> Cost:
    cost = min(measure_once(command) for _ in range(runs))
    ending = "" if cost.is_finished else "  (stopped)"
    print(f"{label:44} {cost.wall_s:6.2f} s {cost.peak_mib:6.0f} MiB{ending}", flush=True)
    return cost


def cached(name: str, maker: Command, options: Command) -> Path:
    """The maker takes the file's path, and then the options."""
    path = CACHE / name
    if not path.exists():
        print(f"making {path}", file=sys.stderr)
        CACHE.mkdir(parents=True, exist_ok=True)
        part = CACHE / f"part-{name}"
        part.unlink(missing_ok=True)
        subprocess.run([*maker, part, *options], check=True)
        part.rename(path)
    return path


def jvm_dump(shape: str, objects: int) -> Path:
    maker: Command = ["java", "-Xmx3g", HERE / "FillHeap.java", shape, str(objects)]
    return cached(f"java-{shape}.hprof", maker, [])


def time_workload(program: str, make_workload: str, scratch: Path) -> None:
    maker: Command = [sys.executable, make_workload, "java-heap"]
    trace = cached("java-heap.pftrace", maker, [])
    write: Command = [program, "profile", "-o", scratch / "profile.pb.gz"]
    profile = measure("java-heap: profile", [*write, trace])
    top = measure("java-heap: top", [program, "top", trace])
    measure("java-heap: profile --dominators", [*write, "--dominators", trace])
    measure("java-heap: hprof", [program, "hprof", trace, scratch / "out.hprof"])
    per_object = top.peak_mib * 2**20 / WORKLOAD_OBJECTS
    print(f"  top: {top.wall_s / profile.wall_s:.1f} times profile, {per_object:.0f} bytes an object")
    large = measure("ten times the objects: profile", [*write, cached("java-heap-10.pftrace", maker, ["10"])])
    print(f"  {large.wall_s / profile.wall_s:.1f} times as long")


def time_hprof(program: str, scratch: Path) -> None:
    for shape in ("bush", "chain"):
        measure(f"a {shape} of a million objects: top", [program, "top", jvm_dump(shape, 1_000_000)])
    dump = jvm_dump("mixed", 10_000_000)
    label = f"{dump.stat().st_size / 1e9:.2f} GB, ten million objects"
    measure(f"{label}: top", [program, "top", dump], 1)
    ours = measure(f"{label}: why", [program, "why", "FillHeap$Node", dump], 1)
    # VisualVM keeps its index beside the file, and would use that of an earlier run.
    copy = shutil.copy(dump, scratch)
    reader = ["java", "-cp", os.environ["VISUALVM_HEAP_JAR"], HERE.parent / "java/ReadHprof.java"]
    peer = measure(f"{label}: VisualVM", ["timeout", str(PEER_SECONDS), *reader, copy, "FillHeap$Node"], 1)
    print(f"  why is {'' if peer.is_finished else 'over '}{peer.wall_s / ours.wall_s:.0f} times as fast")


def main() -> None:
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as scratch:
        time_workload(sys.argv[1], sys.argv[2], Path(scratch))
        time_hprof(sys.argv[1], Path(scratch))


if __name__ == "__main__":
    main()
