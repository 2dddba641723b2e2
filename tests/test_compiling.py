import importlib
import re

import pytest

from mirex_sim import Index, rescale, run
from mirex_sim.jobs.compiling import compile_kernels
from tests.support import ROOT


def kernels():
    for path in (ROOT / "mirex_sim").rglob("*.py"):
        for name in re.findall(r"^@\w*kernel\ndef (\w+)", path.read_text(), re.MULTILINE):
            module = ".".join(path.relative_to(ROOT).with_suffix("").parts)
            if name != "aligned_zeros":  # which is part of its callers
                yield getattr(importlib.import_module(module), name)


@pytest.fixture
def forgotten():
    """The kernels, as in a new process. Their code stays in the cache on disk."""
    for kernel in kernels():
        kernel._reset_overloads()
    return list(kernels())


def test_compiling_leaves_no_kernel_for_a_later_job(tmp_path, scratch, music, forgotten):
    compile_kernels()
    compiled = {kernel: list(kernel.signatures) for kernel in forgotten}
    assert len(compiled) > 10
    assert all(compiled.values())

    for tracks in (music, music[:16], music[:3]):
        run(scratch, tracks, tmp_path / "sparse", mp=True, sparse=2)
        run(scratch, tracks, tmp_path / "full")
        Index(scratch, tracks, mp=True).matches(music[-1])
    rescale(tmp_path / "full", tmp_path / "rescaled")
    assert {kernel: kernel.signatures for kernel in forgotten} == compiled
