"""Writes a trace of callstacks that grow through COUNT dumps. Usage: many_dumps.py COUNT [STACKS]"""

import sys


def varint(value):
    return bytes([value]) if value < 128 else bytes([value & 127 | 128]) + varint(value >> 7)


def message(*fields):
    """Fields are (number, value) pairs, numbered as in proto/trace.proto."""
    return b"".join(
        varint(number << 3) + varint(value)
        if isinstance(value, int)
        else varint(number << 3 | 2) + varint(len(value)) + value
        for number, value in fields
    )


def packet(*fields):
    sys.stdout.buffer.write(message((1, message((10, 2), *fields))))


stacks = range(1, 1 + int(sys.argv[2] if len(sys.argv) > 2 else 1))
step = 10 if len(stacks) == 1 else 10000
names = []
for stack in stacks:
    names += [(5, message((1, stack), (2, b"grow" * stack))), (6, message((1, stack), (2, stack)))]
    names += [(7, message((1, stack), *((2, frame) for frame in sorted({1, stack}))))]
packet((13, 1), (12, message(*names)))
for index in range(int(sys.argv[1])):
    samples = [(2, message((1, stack), (2, step * (index + 1)), (5, index + 1))) for stack in stacks]
    packet((8, index), (37, message((7, index), (5, message((1, 7), (9, index), *samples)))))
