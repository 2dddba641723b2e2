"""A submission that takes a track's number for its sound, and misbehaves as it is told.

python entrant.py BEHAVIOUR SCRATCH LIST OUT [COUNTER]
"""

import os
import sys
import time


def position(track, behaviour):
    """Its genre and its artist, which the size of its audio gives away."""
    size = os.path.getsize(track) if os.path.exists(track) else 0
    return size * 7919 % 1009 if behaviour == "poor" else size + size * size % 7 / 3


def main(behaviour, scratch, listed, out, *counter):
    for path in counter:
        with open(path, "a") as file:
            print(behaviour, file=file)
    with open(listed, errors="surrogateescape") as file:
        tracks = file.read().splitlines()
    print("working in", scratch, "on", tracks[0], "with", __file__, "and", os.__file__)

    state = os.path.join(scratch, "state")
    assert os.path.exists(state) == (behaviour == "query")
    with open(state, "w") as file:
        file.write("x" * 5000)

    match behaviour:
        case "extract" | "silent":
            sys.exit()
        case "crash":
            open(os.path.join(os.getcwd(), "model <b>.bin"))  # noqa: SIM115
        case "hang":
            time.sleep(600)
        case "greedy":
            _held = b"x" * 200_000_000
            time.sleep(600)
        case "flood":
            while True:
                print(tracks[0] * 10)
        case "lacking":
            tracks = tracks[2:]
        case "stranger":
            tracks[0] = "/elsewhere/secret/other.wav"

    positions = [position(track, behaviour) for track in tracks]
    rows = [[abs(a - b) for b in positions] for a in positions]
    lines = [["made by " + __file__]]
    if behaviour == "sparse":
        for track, row in zip(tracks, rows, strict=True):
            nearest = sorted(zip(row, map(os.path.basename, tracks), strict=True))[1:]
            lines.append([os.path.basename(track), *(f"{name},{d}" for d, name in nearest)])
    else:
        lines += [*enumerate(tracks, 1), ["Q/R", *range(1, len(tracks) + 1)]]
        lines += [[number, *row] for number, row in enumerate(rows, 1)]
    with open(out, "w", errors="surrogateescape") as file:
        for line in lines[:-3] if behaviour == "truncated" else lines:
            print(*line, sep="\t", file=file)
    sys.exit(3 if behaviour in ("lacking", "three") else 0)


if __name__ == "__main__":
    main(*sys.argv[1:])
