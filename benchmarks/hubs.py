"""What each rescaler does to a system's precision and hubs, on the sum and on each component.

python -m benchmarks.hubs SCRATCH COLLECTION... [--system ensemble]
"""

import argparse
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.quality import score
from mirex_sim import load_system
from mirex_sim.rescaling import RESCALERS


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("scratch", type=Path)
    parser.add_argument("collections", type=Path, nargs="+")
    parser.add_argument("--system", default="ensemble")
    options = parser.parse_args()
    plain = load_system(options.system, mp=False)
    systems = {"none": plain}
    for name in RESCALERS.built_in:
        each = [replace(component, rescaler=name) for component in plain.components]
        systems[f"{name} on the sum"] = replace(plain, rescaler=name)
        systems[f"{name} on each component"] = replace(plain, components=each)
    tables = [score(folder, options.scratch, systems, "none") for folder in options.collections]
    for name in systems:
        precision, hubness = np.mean([x.loc[name, ["precision", "hubness"]] for x in tables], 0)
        print(f"{name:<34}precision at 5 {precision:.1%}, hubness {hubness:.2f}")


if __name__ == "__main__":
    main()
