"""The manual's examples, run in order in a folder that holds the demo."""

import os
import re
import shutil
import subprocess
import sys

import pytest

from tests.support import COMMAND, ROOT, mirex_sim, read_full

pytestmark = pytest.mark.xdist_group("docs")

PAGES = sorted((ROOT / "docs").glob("*.md"))


def blocks(page, languages):
    return re.findall(rf"^```(?:{languages})\n(.*?)^```", page.read_text(), re.M | re.S)


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo")
    call = [ROOT / "run_mirex.sh", "--demo"]
    environment = {**os.environ, "MIREX_SIM_ENV": sys.prefix}
    return folder, subprocess.check_output(call, cwd=folder, env=environment, text=True)


def test_the_demo(demo):
    folder, shown = demo
    for text in ("synthetic", "Nearest to", "ensemble +MP", "mirex-demo/report.html"):
        assert text in shown
    assert str(folder / "mirex-demo/ensemble.txt") in shown
    assert shown.splitlines()[-1].endswith("mirex-demo/explore/index.html")
    listed = (ROOT / "sample_lists/demo.txt").read_text().splitlines()[1:]
    assert read_full(folder / "mirex-demo/ensemble.txt")[0] == listed


@pytest.mark.parametrize(
    "page", [page for page in PAGES if blocks(page, "sh|python")], ids=lambda page: page.stem
)
def test_examples_run(tmp_path, demo, page):
    if "mirex_sim.demo.musly" in page.read_text():
        pytest.importorskip("pymusly")
    shutil.copytree(demo[0], tmp_path, dirs_exist_ok=True)
    shutil.copytree(tmp_path / "mirex-demo/scratch", tmp_path / "scratch")
    command = f'mirex-sim() {{ {subprocess.list2cmdline(COMMAND)} "$@"; }}\n'
    command += f'python() {{ "{sys.executable}" "$@"; }}\n'
    shell, python = ("".join(blocks(page, language)) for language in ("sh", "python"))
    subprocess.run(["bash", "-ec", command + shell], cwd=tmp_path, check=True)
    subprocess.run([sys.executable, "-c", python], cwd=tmp_path, check=True)


BRIGHTNESS = """
import numpy as np
from mirex_sim.features import Feature
from mirex_sim.features.frontend.clip import Clip

class Brightness(Feature, frozen=True):
    steps: int = 9

    def extract(self, clip: Clip) -> np.ndarray:
        return np.quantile(clip.spectrum(2048, 512).argmax(axis=1), np.linspace(0, 1, self.steps))
"""


def test_the_architecture_page_names_every_folder():
    named = re.findall(r"^\| `(\w+)/` \|", (ROOT / "docs/architecture.md").read_text(), re.M)
    assert sorted(named) == sorted(x.parent.name for x in ROOT.glob("mirex_sim/*/__init__.py"))


def test_a_module_among_the_features_is_a_built_in_one(tmp_path, music):
    package = shutil.copytree(ROOT / "mirex_sim", tmp_path / "mirex_sim")
    (package / "features/brightness.py").write_text(BRIGHTNESS)
    component = "{feature: brightness, settings: {steps: 5}, distance: l1}"
    (tmp_path / "bright.yaml").write_text(f"components: [{component}]")
    call = ["run", "scratch", music[0].parent, "out.txt", "--system", "bright.yaml"]
    mirex_sim(*call, cwd=tmp_path, env={"PYTHONPATH": str(tmp_path)})
    assert read_full(tmp_path / "out.txt")[1][0, 1:].all()


@pytest.mark.parametrize("page", [ROOT / "README.md", *PAGES], ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        path = page.parent / target if target else page
        assert path.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text().lower(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", text).replace(" ", "-") for text in headings]
