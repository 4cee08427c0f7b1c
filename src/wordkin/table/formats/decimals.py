"""Decimal text to float32, eight digits at a time in NumPy, with the bits that `float32(float(text))` gives.

It is not a kernel, so that a first look at a file waits for no compiling.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

_SHORT, _LONG = 16, 32  # bytes that are read of each number
_FEW = 64  # so few numbers are quicker one by one
_POWERS = np.array([float(f"1e{exponent}") for exponent in range(-128, 128)])
_MASKS = {
    width: (np.tri(width + 1, width, -1, np.uint8) * np.uint8(255)).view(np.uint64) for width in (_SHORT, _LONG)
}  # row n keeps the first n bytes
_ZEROS = np.frombuffer(b"0" * 8, np.uint64)[0]
_POINT = np.uint64((ord(".") ^ ord("0")) << 8)
_MINUS, _PLUS = b"-+"


def parse_rows(rows: Sequence[bytes], dim: int, separator: bytes) -> NDArray[np.float32]:
    """Raises ValueError unless each row is `dim` numbers with one separator between them."""
    text = separator.join([*rows, b"0" * _LONG])
    data = np.frombuffer(text, np.uint8)
    ends = np.flatnonzero(data == ord(separator))
    row_ends = np.cumsum([len(row) + 1 for row in rows]) - 1
    if not np.array_equal(ends[dim - 1 :: dim], row_ends):
        raise ValueError("a row has too many or too few fields")
    starts = np.empty_like(ends)
    starts[0] = 0
    np.add(ends[:-1], 1, out=starts[1:])
    negative = data.take(starts) == _MINUS
    digits = starts + negative
    sizes, valid = _plain(data, digits, ends - digits, _SHORT)
    rest = np.flatnonzero(~valid)
    if len(rest) > _FEW:
        sizes[rest], valid = _long_or_scaled(data, digits[rest], ends[rest])
        rest = rest[~valid]
    with np.errstate(over="ignore"):
        values = sizes.astype(np.float32)
        values.view(np.uint32)[:] |= negative.astype(np.uint32) << 31
        values[rest] = [float(text[a:b]) for a, b in zip(starts[rest].tolist(), ends[rest].tolist(), strict=True)]
    return values.reshape(len(rows), dim)


def _plain(
    data: NDArray[np.uint8], starts: NDArray[np.intp], lengths: NDArray[np.intp], width: int
) -> tuple[NDArray[np.float64], NDArray[np.bool_]]:
    """The values of fields such as 7 or 0.123, and which fields have that form. Exact if `width` is _SHORT."""
    windows: NDArray[Any] = np.ndarray(len(data) - width + 1, f"V{width}", data, strides=(1,))
    words = windows[starts].view(np.uint64).reshape(len(starts), -1)
    words ^= _ZEROS
    words[:, 0] ^= _POINT  # a point in second place becomes the digit 0
    words &= _MASKS[width].take(lengths, axis=0, mode="clip")
    first_two = words[:, 0].astype(np.uint16)
    faults = (words.view(np.uint8) > 9).view(np.uint64)
    valid = ((lengths - 1).view(np.uintp) < width) & (first_two < 10)
    for column in faults.T:
        valid &= column == 0
    # Each multiplication joins neighbours: digits into pairs, pairs into fours, fours into eights.
    for kind, bits, scale in ((np.uint16, 8, 10), (np.uint32, 16, 100), (np.uint64, 32, 10_000)):
        lanes: NDArray[Any] = words.view(kind)
        lanes *= (scale << bits) + 1
        lanes >>= bits
    eights = words.view(np.int64)
    whole = eights[:, 0] * 10**8
    whole += eights[:, 1]
    whole -= first_two * np.int64(9 * 10**14)  # the first digit moves into the point's place
    values = whole / 1e14
    if width > _SHORT:
        values += eights[:, 2] * 1e-22 + eights[:, 3] * 1e-30
    return values, valid


def _long_or_scaled(
    data: NDArray[np.uint8], starts: NDArray[np.intp], ends: NDArray[np.intp]
) -> tuple[NDArray[np.float64], NDArray[np.bool_]]:
    """The same for fields with many digits or an exponent, such as 1.5e-05."""
    letter, sign, tens, units = (data.take(ends - back, mode="clip") for back in (4, 3, 2, 1))
    tens, units = tens - np.uint8(ord("0")), units - np.uint8(ord("0"))
    scaled = ((letter | 32) == ord("e")) & ((sign == _MINUS) | (sign == _PLUS)) & (tens < 10) & (units < 10)
    exponents = (tens * np.int16(10) + units) * scaled * (np.int16(ord(",")) - sign)  # "," lies between + and -
    values, valid = _plain(data, starts, ends - starts - 4 * scaled, _LONG)
    values *= _POWERS.take(exponents + 128)
    # These are a few units off in float64, which matters only next to the midpoint of two float32 numbers.
    clear = np.abs((values.view(np.int64) & (2**29 - 1)) - 2**28) > 16
    return values, valid & clear & ((values > 1e-37) | (values == 0))
