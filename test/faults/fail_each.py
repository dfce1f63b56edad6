#!/usr/bin/env python3
"""Runs each command of standard input again and again, each time with one allocation or write failing.

usage: fail_each.py PROGRAM FAIL_NTH.so [--all] <COMMANDS

A run must give what it gives when nothing fails, or else an error, with the files as they were.
The commands run in a folder that holds the file `out` and the folder `dir`. Calls that come from the
same place in the code are tried once for all commands, unless there is --all.
"""

import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path


@dataclass
class Outcome:
    status: int
    printed: bytes
    files: dict[str, bytes]


def files_in(folder: Path) -> dict[str, bytes]:
    return {str(p.relative_to(folder)): p.read_bytes() if p.is_file() else b"" for p in folder.rglob("*")}


@dataclass
class Runner:
    program: str
    preloaded: str
    folder: Path

    def reset(self) -> dict[str, bytes]:
        shutil.rmtree(self.folder)
        (self.folder / "dir").mkdir(parents=True)
        (self.folder / "out").write_text("earlier")
        return files_in(self.folder)

    def run(self, words: list[str], setting: dict[str, str], kept: tuple[int, ...] = ()) -> tuple[Outcome, str]:
        environment = {"LD_PRELOAD": self.preloaded, "TMPDIR": str(self.folder), "MALLOC_PERTURB_": "165", **setting}
        done = subprocess.run([self.program, *words], cwd=self.folder, env=environment, pass_fds=kept,
                              stdin=subprocess.DEVNULL, capture_output=True, timeout=60)
        return Outcome(done.returncode, done.stdout, files_in(self.folder)), done.stderr.decode(errors="replace")


def faults_of(runner: Runner, words: list[str], tried: set[str] | None) -> tuple[int, list[str]]:
    """Returns how many runs failed as they should, and what went wrong in the others."""
    before = runner.reset()
    with tempfile.TemporaryFile("w+") as log:
        right, said = runner.run(words, {"FAIL_LOG": str(log.fileno())}, (log.fileno(),))
        log.seek(0)
        calls = log.read().splitlines()
    if right.status not in (0, 3) or not calls:
        return 0, [f"it fails by itself: {said}"]
    refusals, faults, outcome = 0, [], right
    for nth, call in enumerate(calls, 1):
        if call.startswith("spared") or (tried is not None and call in tried):
            continue
        if tried is not None:
            tried.add(call)
        if outcome.files != before:
            runner.reset()
        outcome, said = runner.run(words, {"FAIL_NTH": str(nth)})
        causes = ["memory"] if call.startswith("allocation") else ["space", "full"]
        # A gate that has tripped keeps its status.
        if outcome.status in (1, right.status or 1) and outcome.files == before and any(c in said for c in causes):
            refusals += 1
        elif outcome != right:
            files = "as they were" if outcome.files == before else "changed"
            faults.append(f"FAIL_NTH={nth} ({call}): status {outcome.status}, files {files}, said {said[-300:]!r}")
    return refusals, faults


def main() -> int:
    # With one core the program starts no threads, so its calls come in the same order each time.
    os.sched_setaffinity(0, [sorted(os.sched_getaffinity(0))[os.getpid() % len(os.sched_getaffinity(0))]])
    tried: set[str] | None = None if "--all" in sys.argv else set()
    all_refusals = all_faults = 0
    with tempfile.TemporaryDirectory() as folder:
        runner = Runner(sys.argv[1], sys.argv[2], Path(folder))
        for line in filter(str.strip, sys.stdin):
            refusals, faults = faults_of(runner, shlex.split(line), tried)
            print(f"{refusals:4} refused: {line.strip()}", *faults, sep="\n    ", flush=True)
            all_refusals += refusals
            all_faults += len(faults)
    return int(all_faults > 0 or all_refusals == 0)


if __name__ == "__main__":
    sys.exit(main())
