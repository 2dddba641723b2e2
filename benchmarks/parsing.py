"""Whether simdjson earns its place: python -m benchmarks.parsing

Prints the processor time that each parser would take over a full matrix of 7,000 tracks.
"""

import time
import timeit

import msgspec
import numpy as np

from mirex_sim.formats.matrices.plain_rows import as_json, parse_plain_row

TRACKS = 7000
ROWS = 350


def main() -> None:
    values = np.random.default_rng(0).random((ROWS, TRACKS))
    rows = ["\t".join(f"{value:.9g}" for value in row) for row in values]
    decode = msgspec.json.Decoder(list[float]).decode
    parsers = {
        "simdjson": lambda: [parse_plain_row(row) for row in rows],
        "msgspec": lambda: [np.fromiter(decode(as_json(row)), float) for row in rows],
        "numpy.loadtxt": lambda: np.loadtxt(rows, delimiter="\t"),
    }
    for name, parse in parsers.items():
        seconds = min(timeit.repeat(parse, timer=time.process_time, number=1))
        print(f"{name}: {seconds * TRACKS / ROWS:.2f} s")


if __name__ == "__main__":
    main()
