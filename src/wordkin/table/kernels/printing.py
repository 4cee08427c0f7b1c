"""float32 as decimal text that reads back to the same bits, in few digits."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from wordkin.simd.jit import inline, kernel

_WIDEST = 16  # -0.000123456789 and a separator
_TENS = np.array([float(f"1e{exponent}") for exponent in range(-64, 64)])
_HALF_GAPS = 2.0 ** (np.maximum(np.arange(256), 1) - 151)  # to the next float32, by its exponent field
_ZERO, _POINT, _MINUS, _PLUS, _E, _LINE_FEED = b"0.-+e\n"


def print_rows(starts: Sequence[bytes], vectors: NDArray[np.float32], separator: bytes) -> bytes:
    """A line for each row, which begins with its entry of `starts`."""
    text, ends = np.frombuffer(b"".join(starts), np.uint8), np.cumsum([0, *map(len, starts)])
    out = np.empty(len(text) + _WIDEST * (vectors.size + 1), np.uint8)
    return out[: _print_rows(text, ends, np.ascontiguousarray(vectors), ord(separator), out)].tobytes()


@inline
def _digits(size: np.float32) -> tuple[int, int]:
    """Nine digits, with as many trailing zeros as still name this float32, and the first digit's power of ten."""
    bits, wide = np.float32(size).view(np.int32), np.float64(size)
    power = ((np.float64(wide).view(np.int64) >> 52) - 1023) * 1233 >> 12  # 1233 / 4096 is log10(2)
    power += wide >= _TENS[65 + power]
    power -= wide < _TENS[64 + power]
    scaled = wide * _TENS[72 - power]
    # Below a power of two the gap is half as wide. The margin covers float64's rounding, here and in a reader.
    room = _HALF_GAPS[bits >> 23] * _TENS[72 - power] * (0.9999 if bits & 0x7FFFFF else 0.4999)
    digits = np.rint(scaled)
    for unit in (10.0, 100.0, 1000.0):
        rounded = np.rint(scaled * (1 / unit)) * unit
        digits = rounded if abs(rounded - scaled) < room else digits
    return (10**8, int(power + 1)) if digits >= 1e9 else (int(digits), int(power))


@inline
def _print_number(value: np.float32, out: NDArray[np.uint8], at: int) -> int:
    out[at] = _MINUS
    at += int(np.float32(value).view(np.int32) < 0)
    digits, power = _digits(abs(value)) if value else (0, 0)
    in_exponent_form = power < -4 or power > 7
    whole = 0 if in_exponent_form else power  # digits before the point, less one
    for place in range(6):
        out[at + place] = _POINT if place == 1 and whole < 0 else _ZERO
    first, rest, zeros, trailing = at + 1 - min(whole, 0), np.uint32(digits), 0, 1
    for place in range(8, -1, -1):
        digit, rest = rest % np.uint32(10), np.uint32(rest // np.uint32(10))
        out[np.uint64(first + place)] = _ZERO + digit
        trailing &= digit == 0
        zeros += trailing
    end = first + 9 - zeros
    if whole >= 0:
        for place in range(whole + 1):
            out[at + place] = out[at + place + 1]
        out[at + whole + 1] = _POINT
        end = max(end, at + whole + 3)
    if in_exponent_form:
        out[end], out[end + 1] = _E, _MINUS if power < 0 else _PLUS
        out[end + 2], out[end + 3] = _ZERO + abs(power) // 10, _ZERO + abs(power) % 10
        end += 4
    return end


@kernel
def _print_rows(
    text: NDArray[np.uint8],
    ends: NDArray[np.intp],
    vectors: NDArray[np.float32],
    separator: int,
    out: NDArray[np.uint8],
) -> int:
    at = 0
    for row in range(len(vectors)):
        for place in range(ends[row], ends[row + 1]):
            out[at] = text[place]
            at += 1
        for column in range(vectors.shape[1]):
            at = _print_number(vectors[row, column], out, at)
            out[at] = separator
            at += 1
        out[at - 1] = _LINE_FEED
    return at
