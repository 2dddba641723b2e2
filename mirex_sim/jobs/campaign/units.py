"""Times and sizes as people read them."""

from rich.filesize import decimal

_MINUTE, _HOUR = 60, 3600


def duration(seconds: float) -> str:
    """Three figures, in the unit that suits.

    >>> duration(0.0412), duration(3600), duration(86_400)
    ('0.04 s', '60 min', '24 h')
    """
    for length, unit in ((_HOUR, "h"), (_MINUTE, "min")):
        if seconds >= 2 * length:
            return f"{seconds / length:.3g} {unit}"
    return f"{round(seconds, 2):.3g} s"


def size(count: float) -> str:
    """Bytes, in powers of 1,000.

    >>> size(1_500_000)
    '1.5 MB'
    """
    return decimal(int(count))
