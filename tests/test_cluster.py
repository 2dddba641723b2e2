"""A real Dask scheduler and two worker processes, on loopback."""

import os
import shutil
import subprocess
import sys
from dataclasses import replace

import pytest

from mirex_sim import Component, Execution, load_system, run
from mirex_sim.neighbours import space
from mirex_sim.progress import Progress
from tests.support import faulty_decoder, mirex_sim, wait_until

distributed = pytest.importorskip("distributed")

PLUGIN = """
from pathlib import Path
import numpy as np
from mirex_sim import Feature, Rescaler
import beside

OFFSET = float(Path(__file__).with_name("offset.txt").read_text())

class Spread(Feature):
    def extract(self, clip):
        return np.quantile(abs(clip.samples) + OFFSET, [0.2, 0.5, 0.9]) ** beside.POWER

def widest(rows, columns):
    return abs(rows[:, None] - columns).max(axis=2) ** beside.POWER

class OverMeans(Rescaler):
    sample = 100

    def fit(self, distances):
        return distances.mean(axis=1)

    def apply(self, tile, rows, columns):
        return tile / (rows[:, None] + columns + OFFSET)
"""
SYSTEM = "{rescaler: over_means, components: [{feature: spread, distance: widest}]}"


@pytest.fixture
def cluster(tmp_path, music):
    """Its scheduler's address, and its workers. One dies on opening the file `fatal.wav`."""
    once = str(tmp_path / "died")
    fault = f"os.path.exists({once!r}) or (os.mkdir({once!r}), os.kill(os.getpid(), 9))"
    environment = {**os.environ, **faulty_decoder(tmp_path, {"fatal.wav": fault})}
    loopback = "127.0.0.1"
    addresses = {"host": loopback, "dashboard_address": f"{loopback}:0"}
    with distributed.LocalCluster(n_workers=0, **addresses) as scheduler:
        call = [sys.executable, "-m", "dask", "worker", scheduler.scheduler_address]
        call += ["--host", loopback, "--nthreads", "1", "--no-nanny", "--no-dashboard"]
        call += ["--dashboard-address", f"{loopback}:0"]
        workers = [subprocess.Popen(call, env=environment, cwd=tmp_path) for _ in range(2)]
        try:
            wait_until(lambda: len(scheduler.scheduler.workers) == 2)
            yield scheduler.scheduler_address, workers
        finally:
            for worker in workers:
                worker.kill()
                worker.wait()


def test_the_same_bytes_though_a_worker_dies_while_analysing(tmp_path, scratch, music, cluster):
    address, workers = cluster
    folder = tmp_path / "music"
    folder.mkdir()
    for track in music:
        shutil.copy(track, folder / ("fatal.wav" if track == music[12] else track.name))
    run(scratch, folder, tmp_path / "local.txt", mp=True)
    mirex_sim("run", tmp_path / "new", folder, tmp_path / "far.txt", "--mp", "--scheduler", address)
    assert sorted(worker.poll() or 0 for worker in workers) == [-9, 0]
    assert (tmp_path / "far.txt").read_bytes() == (tmp_path / "local.txt").read_bytes()

    # The worker that is left outlives each edit.
    (desk := tmp_path / "desk").mkdir()
    (desk / "mine.py").write_text(PLUGIN)
    (desk / "mine.yaml").write_text(SYSTEM)
    call = ["--system", desk / "mine.yaml", "--plugin", desk / "mine.py", "--sparse", 3]
    results = set()
    for power, offset in ((1, 0), (0.25, 0.5)):
        (desk / "beside.py").write_text(f"POWER = {power}")
        (desk / "offset.txt").write_text(str(offset))
        mirex_sim(
            "run", tmp_path / "new", folder, tmp_path / "far.txt", *call, "--scheduler", address
        )
        system = load_system(desk / "mine.yaml", plugin=desk / "mine.py")
        run(scratch, folder, tmp_path / "local.txt", system=system, sparse=3)
        assert (tmp_path / "far.txt").read_bytes() == (tmp_path / "local.txt").read_bytes()
        results.add((tmp_path / "far.txt").read_bytes())
    assert len(results) == 2


def test_the_same_bytes_though_a_worker_dies_among_the_tiles(tmp_path, music, cluster, monkeypatch):
    address, workers = cluster
    monkeypatch.setattr(space, "BLOCK_TRACKS", 4)

    class Saboteur(Progress):
        def show(self, name, total):
            if name == "distances":
                workers[0].kill()
            return super().show(name, total)

    def widest(rows, columns):
        return abs(rows[:, None] - columns).max(axis=2)

    fusion = load_system("fusion")
    system = replace(fusion, components=[*fusion.components, Component("pulse", widest)])
    options = {"system": system, "sparse": 5}
    run(tmp_path / "one", music, tmp_path / "local.txt", **options)
    far = {"execution": Execution(scheduler=address), "progress": Saboteur()}
    run(tmp_path / "two", music, tmp_path / "far.txt", **options, **far)
    assert workers[0].poll() == -9
    assert (tmp_path / "far.txt").read_bytes() == (tmp_path / "local.txt").read_bytes()
