#!/usr/bin/env python3
"""Times text, systrace, ctrace and json on a real trace's ftrace events, repeated."""

import argparse
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

MODES = ["text", "systrace", "ctrace", "json"]
RUNS = 3
FTRACE_EVENTS, PROCESS_TREE, SYSTEM_INFO = 1, 2, 45


class Cost(NamedTuple):
    wall_s: float
    cpu_s: float
    peak_mib: float

    def __str__(self) -> str:
        return f"{self.wall_s:8.2f}{self.cpu_s:8.2f}{self.peak_mib:8.0f}"


class Field(NamedTuple):
    number: int
    payload: bytes
    whole: bytes


def varint_at(data: bytes, at: int) -> tuple[int, int]:
    value = shift = 0
    while True:
        value |= (data[at] & 0x7F) << shift
        at, shift = at + 1, shift + 7
        if data[at - 1] < 0x80:
            return value, at


def fields_of(data: bytes) -> Iterator[Field]:
    """The length-delimited fields of a message that otherwise has only varints."""
    at = 0
    while at < len(data):
        start = at
        tag, at = varint_at(data, at)
        size, at = varint_at(data, at)
        if tag & 7 == 2:
            at += size
            yield Field(tag >> 3, data[at - size : at], data[start:at])


def ftrace_packets(program: str, trace: str) -> bytes:
    """With the tracing service's own packets, traceconv would drop the repeats as late."""
    plain = subprocess.check_output([program, "decompress_packets", trace])
    kept = {FTRACE_EVENTS, PROCESS_TREE, SYSTEM_INFO}
    return b"".join(
        packet.whole
        for packet in fields_of(plain)
        if any(field.number in kept for field in fields_of(packet.payload))
    )


def measure(command: list[str], piece: bytes = b"", count: int = 0) -> Cost:
    """Runs the command with `count` pieces as its standard input."""
    with tempfile.NamedTemporaryFile("r") as report:
        with subprocess.Popen(
            ["time", "-o", report.name, "-f", "%e %U %S %M", *command],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        ) as process:
            assert process.stdin
            for _ in range(count):
                process.stdin.write(piece)
        if process.returncode != 0:
            raise SystemExit(f"{' '.join(command)} failed with status {process.returncode}")
        wall_s, user_s, system_s, peak_kib = map(float, report.read().split())
    return Cost(wall_s, user_s + system_s, peak_kib / 1024)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program")
    parser.add_argument("trace")
    parser.add_argument("--traceconv", help="also time this program, once")
    parser.add_argument("--mib", type=int, default=256, help="the size of the file")
    parser.add_argument("--piped-mib", type=int, help="send this much through a pipe instead")
    parser.add_argument("--modes", nargs="+", default=MODES, choices=MODES)
    arguments = parser.parse_args()

    piece = ftrace_packets(arguments.program, arguments.trace)
    count = -(-((arguments.piped_mib or arguments.mib) << 20) // len(piece))
    columns = f"{'Wall':>8}{'CPU':>8}{'MiB':>8}"
    print(f"{'':10}{columns}" + (f"  traceconv:{columns}  Speed-up" if arguments.traceconv else ""))
    if arguments.piped_mib:
        for mode in arguments.modes:
            print(f"{mode:10}{measure([arguments.program, mode], piece, count)}", flush=True)
        return
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "ftrace.pftrace")
        path.write_bytes(piece * count)
        for mode in arguments.modes:
            ours = min(measure([arguments.program, mode, str(path)]) for _ in range(RUNS))
            line = f"{mode:10}{ours}"
            if arguments.traceconv:
                theirs = measure([arguments.traceconv, mode, str(path)])
                line += f"{'':12}{theirs}{theirs.wall_s / ours.wall_s:9.1f}x"
            print(line, flush=True)


if __name__ == "__main__":
    main()
