#!/usr/bin/env python3
"""Checks each #include under SOURCE_DIR against the "May use" table of SOURCE_DIR/README.

usage: check_includes.py SOURCE_DIR
"""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

TABLE_ROW = re.compile(r"^    (\w+/(?:FORMAT/)?) +((?:\w+/(?:FORMAT/)? ?)+|nothing)$", re.MULTILINE)
RELATIVE_INCLUDE = re.compile(r'^#\s*include "[^"]*\./')
PROJECT_INCLUDE = re.compile(r'^#\s*include "((?:\w+/)+)[^"/]+"')


def read_table(readme: Path) -> dict[str, set[str]]:
    rows = TABLE_ROW.findall(readme.read_text())
    return {folder: set(uses.split()) - {"nothing"} for folder, uses in rows}


def part_of(directory: str) -> str:
    """Each format under import/ is a part of its own. Other subfolders belong to their parent."""
    names = directory.strip("/").split("/")
    return "/".join(names[: 2 if names[0] == "import" else 1]) + "/"


def row_of(part: str) -> str:
    return "import/FORMAT/" if part.count("/") == 2 else part


def faults(source_dir: Path, table: dict[str, set[str]]) -> Iterator[str]:
    for path in sorted(source_dir.rglob("*.[ch]")):
        user = part_of(path.parent.relative_to(source_dir).as_posix())
        if row_of(user) not in table:
            yield f"{path}: {row_of(user)} has no row in {source_dir}/README"
            continue
        for number, line in enumerate(path.read_text().splitlines(), 1):
            if RELATIVE_INCLUDE.match(line):
                yield f"{path}:{number}: name the header by its path from {source_dir}"
            match = PROJECT_INCLUDE.match(line)
            used = part_of(match[1]) if match else user
            if used not in (user, "base/") and row_of(used) not in table[row_of(user)]:
                yield f"{path}:{number}: {user} may not use {used}; see {source_dir}/README"


def main() -> int:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    source_dir = Path(sys.argv[1])
    found = list(faults(source_dir, read_table(source_dir / "README")))
    for fault in found:
        print(fault, file=sys.stderr)
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
