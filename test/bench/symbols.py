#!/usr/bin/env python3
"""Times the lookup of addresses, and the search for files, each against a yardstick.

usage: symbols.py PROGRAM [LIBRARY]

LIBRARY is an ELF file with debug data; the default is that of Debian's libpython3.11-dbg.
"""

import os
import random
import re
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

ADDRESSES = 100_000
MAPPINGS = 3_000
UNRELATED_FILES = 20_000
RUNS = 7
EMPTY = "empty"  # a run with this folder shows the cost of all but the symbols
UNRELATED_LIBRARY = Path(__file__).resolve().parents[2] / "testdata/stripped/libsearch.so"


class Library(NamedTuple):
    build_id: bytes
    addresses: list[int]


class Cost(NamedTuple):
    wall_s: float
    cpu_s: float


def varint(value: int) -> bytes:
    return bytes([value]) if value < 0x80 else bytes([value & 0x7F | 0x80]) + varint(value >> 7)


def field(number: int, value: int | bytes) -> bytes:
    if isinstance(value, int):
        return varint(number << 3) + varint(value)
    return varint(number << 3 | 2) + varint(len(value)) + value


def trace_of(libraries: list[Library]) -> bytes:
    """A perf sample for each address, in the messages of proto/trace.proto."""
    packets, frame = [field(13, 1)], 0
    for iid, library in enumerate(libraries, 1):
        build_id = field(16, field(1, iid) + field(2, library.build_id))
        path = field(17, field(1, iid) + field(2, b"lib%d.so" % iid))
        mapping = field(19, field(1, iid) + field(2, iid) + field(7, iid))
        packets.append(field(12, build_id + path + mapping))
        for address in library.addresses:
            frame += 1
            definitions = field(6, field(1, frame) + field(3, iid) + field(4, address))
            definitions += field(7, field(1, frame) + field(2, frame))
            sample = field(2, 1) + field(3, 1) + field(4, frame)
            packets.append(field(8, frame) + field(12, definitions) + field(66, sample))
    return b"".join(field(1, field(10, 1) + packet) for packet in packets)


def from_readelf(path: Path, pattern: str) -> tuple[str, ...]:
    text = subprocess.run(["readelf", "-SWn", path], capture_output=True, text=True).stdout
    match = re.search(pattern, text)
    if not match:
        sys.exit(f"{path} is not an ELF file with code and a build id")
    return match.groups()


def build_id_of(path: Path) -> bytes:
    return bytes.fromhex(from_readelf(path, r"Build ID: (\w+)")[0])


def run_once(command: list[str | Path], stdin: Path) -> Cost:
    with open(stdin, "rb") as source:
        before, start = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
        subprocess.run(command, stdin=source, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL,
                       env={"PATH": os.environ["PATH"]}, check=True)
        wall_s, after = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
    return Cost(wall_s, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime)


def report(label: str, command: list[str | Path], stdin: Path = Path(os.devnull)) -> None:
    costs = [run_once(command, stdin) for _ in range(RUNS)]
    print(f"  {label:34} {min(cost.wall_s for cost in costs):6.3f} s wall"
          f" {min(cost.cpu_s for cost in costs):6.3f} s CPU")


def time_lookup(program: Path, library: Path, scratch: Path) -> None:
    start, size = (int(text, 16) for text in from_readelf(library, r" \.text +\w+ +(\w+) \w+ (\w+)"))
    addresses = random.Random(1).sample(range(start, start + size), min(ADDRESSES, size))
    trace, listing = scratch / "lookup.pftrace", scratch / "addresses"
    trace.write_bytes(trace_of([Library(build_id_of(library), addresses)]))
    listing.write_text("".join(f"{address:#x}\n" for address in addresses))

    ours: list[str | Path] = [program, "symbolize", "--symbols", library, trace]
    if len(subprocess.run(ours, capture_output=True, check=True).stdout) < 10 * len(addresses):
        sys.exit(f"{program} named too few addresses for its time to mean anything")
    print(f"{len(addresses):,} addresses in {library.name}, best of {RUNS}")
    report("llvm-symbolizer, one batch", ["llvm-symbolizer", "-e", library], listing)
    report("symbolize", ours)
    report("symbolize, with an empty folder",
           [program, "symbolize", "--symbols", scratch / EMPTY, trace])


def write_unrelated_files(tree: Path) -> None:
    """Half are libraries, each of a build of its own, and half are text."""
    rng = random.Random(2)
    image, build_id = UNRELATED_LIBRARY.read_bytes(), build_id_of(UNRELATED_LIBRARY)
    for index in range(UNRELATED_FILES):
        folder = tree / str(index // 1000) / str(index // 50)
        folder.mkdir(parents=True, exist_ok=True)
        if index % 2:
            (folder / f"{index}.so").write_bytes(image.replace(build_id, rng.randbytes(20)))
        else:
            (folder / f"{index}.txt").write_bytes(b"text\n" * 1000)


def time_search(program: Path, scratch: Path) -> None:
    rng = random.Random(3)
    trace, tree = scratch / "search.pftrace", scratch / "tree"
    trace.write_bytes(trace_of([Library(rng.randbytes(20), [4096]) for _ in range(MAPPINGS)]))
    write_unrelated_files(tree)
    print(f"{MAPPINGS:,} mappings and {UNRELATED_FILES:,} unrelated files, best of {RUNS}")
    report("find and head, each first page",
           ["find", tree, "-type", "f", "-exec", "head", "-qc", "4096", "{}", "+"])
    report("symbolize", [program, "symbolize", "--symbols", tree, trace])
    report("symbolize, with an empty folder",
           [program, "symbolize", "--symbols", scratch / EMPTY, trace])


def default_library() -> Path:
    found = sorted(Path("/usr/lib").glob("*/libpython3*d.so.1.0"))
    if not found:
        sys.exit("install libpython3.11-dbg, or name a library with debug data")
    return found[0]


def main() -> None:
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    program = Path(sys.argv[1]).resolve()
    library = Path(sys.argv[2]) if len(sys.argv) == 3 else default_library()
    with tempfile.TemporaryDirectory() as scratch:
        (Path(scratch) / EMPTY).mkdir()
        time_lookup(program, library, Path(scratch))
        time_search(program, Path(scratch))


if __name__ == "__main__":
    main()
