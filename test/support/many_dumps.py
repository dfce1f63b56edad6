"""Writes a trace of one callstack that grows through COUNT dumps. Usage: many_dumps.py COUNT"""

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


name, frame = message((1, 1), (2, b"grow")), message((1, 1), (2, 1))
packet((13, 1), (12, message((5, name), (6, frame), (7, frame))))
for index in range(int(sys.argv[1])):
    sample = message((1, 1), (2, 10 * (index + 1)), (5, index + 1))
    dump = message((1, 7), (9, index), (2, sample))
    packet((8, index), (37, message((7, index), (5, dump))))
