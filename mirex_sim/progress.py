"""How the library reports long work without knowing how it is shown."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

Advance = Callable[[int], None]


class Progress:
    """Times each stage and shows nothing. A subclass can show them by overriding `show`."""

    def __init__(self) -> None:
        self.seconds: dict[str, float] = {}

    @contextmanager
    def stage(self, name: str, total: int) -> Iterator[Advance]:
        """Yields a function to call with each amount done, of `total`."""
        start = time.perf_counter()
        with self.show(name, total) as advance:
            yield advance
        self.seconds[name] = self.seconds.get(name, 0) + time.perf_counter() - start

    @contextmanager
    def show(self, name: str, total: int) -> Iterator[Advance]:
        """Lasts as long as a stage, and yields a function that hears of each amount done."""
        yield lambda _: None
