"""Numbers to text inside a kernel. Python's formatting would take longer than the whole job."""

import numpy as np

from mirex_sim._kernels import inlined

# The longest that a number can be: 0.000123456789 or 1.23456789e-05.
MAX_LENGTH = 14

_ONE = 60  # where 10^0 is
_POWERS = 10.0 ** np.arange(-_ONE, _ONE)
_TRIPLES = np.frombuffer("".join(f"{n:03}" for n in range(1000)).encode(), np.uint8).reshape(-1, 3)
_ZERO, _POINT, _E, _MINUS, _PLUS = b"0.e-+"


@inlined
def put(text: np.ndarray, at: int, byte: int) -> int:
    """Like the others here, writes into `text` at `at`, and returns where it stopped."""
    text[np.uint64(at)] = byte  # unsigned, so that Numba does not check for a negative index
    return at + 1


@inlined
def put_integer(text: np.ndarray, at: int, value: int) -> int:
    """A whole number from 0 up."""
    unit = 1
    while unit * 10 <= value:
        unit *= 10
    while unit:
        at = put(text, at, _ZERO + value // unit % 10)
        unit //= 10
    return at


@inlined
def _put_nine_digits(text: np.ndarray, at: int, digits: int) -> int:
    rest, thousand = np.uint64(digits), np.uint64(1000)
    for triple in (rest // (thousand * thousand), rest // thousand % thousand, rest % thousand):
        for place in range(3):
            at = put(text, at, _TRIPLES[triple, place])
    return at


@inlined
def _scientific(value: np.float32) -> tuple[int, int]:
    """A positive number's nine leading digits, and the power of ten of the first."""
    # 1233/4096 is log10(2). From a float64's binary exponent, the guess is at most one too low.
    exponent = ((np.float64(value).view(np.int64) >> 52) - 1023) * 1233 >> 12
    exponent += value >= _POWERS[np.uint64(_ONE + exponent + 1)]
    digits = int(value * _POWERS[np.uint64(_ONE + 8 - exponent)] + 0.5)
    return min(digits, 999_999_999), exponent


@inlined
def put_distance(text: np.ndarray, at: int, value: np.float32) -> int:
    """Nine significant digits, which tell any two float32 apart. `value` is finite, from 0 up."""
    if value == 0:
        return put(text, at, _ZERO)
    digits, exponent = _scientific(value)
    if -4 <= exponent < 0:
        for place in range(5):  # the digits overwrite the zeros that are not needed
            put(text, at + place, _POINT if place == 1 else _ZERO)
        return _put_nine_digits(text, at + 1 - exponent, digits)

    plain = 0 <= exponent < 8
    before_point = exponent + 1 if plain else 1
    end = _put_nine_digits(text, at + 1, digits)
    for place in range(at, at + before_point):
        put(text, place, text[np.uint64(place + 1)])
    put(text, at + before_point, _POINT)
    if not plain:
        end = put(text, end, _E)
        end = put(text, end, _MINUS if exponent < 0 else _PLUS)
        end = put(text, end, _TRIPLES[abs(exponent), 1])
        end = put(text, end, _TRIPLES[abs(exponent), 2])
    return end
