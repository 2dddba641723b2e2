"""The script, and the package outside its checkout."""

import os
import shutil
import subprocess
import sys

import pytest

from tests.support import ROOT, lines_of, read_full, unprivileged, write_list

TOP_FILES = ("setup.cfg", "pyproject.toml", "README.md", "LICENSE")
ENVIRONMENT = {**os.environ, "MIREX_SIM_ENV": sys.prefix}


def call(*arguments, status=0, env=ENVIRONMENT, **options):
    result = subprocess.run(arguments, capture_output=True, text=True, env=env, **options)
    assert result.returncode == status, result.stderr
    return result


@pytest.fixture
def checkout(tmp_path):
    folder = tmp_path / "a checkout"
    shutil.copytree(ROOT / "mirex_sim", folder / "mirex_sim", ignore=lambda *_: ["__pycache__"])
    for name in (*TOP_FILES, "run_mirex.sh", "constraints.txt"):
        shutil.copy(ROOT / name, folder)
    subprocess.run(["chmod", "-R", "u+w", folder], check=True)
    return folder


def test_the_two_call_form_through_a_link_to_a_read_only_checkout(tmp_path, checkout, music):
    call("chmod", "-R", "a-w", checkout)
    (tmp_path / "link").symlink_to("a checkout/run_mirex.sh")
    script = [*unprivileged(), tmp_path / "link"]
    environment = {**ENVIRONMENT, "XDG_CACHE_HOME": str(tmp_path / "cache"), "HOME": str(tmp_path)}
    environment.pop("NUMBA_CACHE_DIR", None)
    options = ["-numThreads", "1", "--system", "gaussian", "--mp", "my scratch"]
    write_list(tmp_path / "all", music[:5])
    write_list(tmp_path / "some", music[3:6])

    call(*script, "-extract", *options, "all", cwd=tmp_path, env=environment)
    result = call(*script, "-query", *options, "some", "my out", cwd=tmp_path, env=environment)
    assert "1 analysed, 2 reused" in result.stderr
    assert read_full(tmp_path / "my out")[0] == list(map(str, music[3:6]))
    assert lines_of(tmp_path / "my out")[0][0].startswith("mirex-sim gaussian +MP")
    assert list(tmp_path.rglob("numba/*/gaussians.*.nbc"))
    call("chmod", "-R", "u+w", checkout)


@pytest.mark.parametrize("arguments", [[], ["-numThreads"], ["-numThreads", "0", "a"], ["a", "b"]])
def test_a_wrong_call_of_the_script(arguments):
    assert call(ROOT / "run_mirex.sh", *arguments, status=2).stderr


@pytest.mark.skipif(not shutil.which("git"), reason="git is not installed")
def test_a_wheel_built_from_a_git_url_has_all_that_runs(tmp_path, checkout, scratch, music):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for step in (["init"], ["add", "."], [*identity, "commit", "-m", "test"]):
        call("git", *step, cwd=checkout)
    pip, offline = [sys.executable, "-m", "pip"], ["--no-deps", "--no-index"]
    call(*pip, "wheel", *offline, "--no-build-isolation", f"git+{checkout.as_uri()}", cwd=tmp_path)
    call(*pip, "install", *offline, "--target", tmp_path / "site", *tmp_path.glob("*.whl"))

    def files(folder):
        paths = (path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
        return {path for path in paths if "__pycache__" not in path.parts}

    assert files(tmp_path / "site/mirex_sim") == files(checkout / "mirex_sim")
    environment = {**os.environ, "PYTHONPATH": str(tmp_path / "site")}
    command = [tmp_path / "site/bin/mirex-sim", "run", scratch, music[0].parent, "out.txt"]
    call(*command, cwd=tmp_path, env=environment)
    assert len(read_full(tmp_path / "out.txt")[0]) == len(music)


def test_help_imports_no_heavy_library():
    imports = call(sys.executable, "-X", "importtime", "-m", "mirex_sim", "run", "--help").stderr
    assert "mirex_sim.cli.options" in imports
    assert not [name for name in ("essentia", "numba", "pandas", "scipy") if name in imports]


def stand_in(folder, name, body):
    (folder / name).write_text(f"#!/bin/sh\n{body}\n")
    (folder / name).chmod(0o755)


def test_the_script_passes_over_a_python_without_wheels(tmp_path):
    too_new = f'exec "{sys.executable}" -c "import sys; sys.version_info = (3, 15); $2"'
    stand_in(tmp_path, "python3", too_new)
    stand_in(tmp_path, "python3.13", f'[ "$1" = -c ] && exec "{sys.executable}" "$@"; exit 1')
    environment = {"PATH": f"{tmp_path}:{os.defpath}", "MIREX_SIM_ENV": str(tmp_path / "env")}
    result = call(ROOT / "run_mirex.sh", "--setup", status=1, env=environment)
    assert "python3.13 cannot make an environment" in result.stderr


def test_set_up_compiles_though_the_model_cannot_be_had(tmp_path):
    answers = (
        f'*"model install") exit 1;; *compile) echo compiled;; *) exec "{sys.executable}" "$@"'
    )
    (tmp_path / "bin").mkdir()
    stand_in(tmp_path / "bin", "python", f'case "$*" in {answers};; esac')
    result = call(ROOT / "run_mirex.sh", "--setup", env={**os.environ, "MIREX_SIM_ENV": tmp_path})
    assert result.stdout == f"{sys.prefix}\n"
    assert "lacks its model" in result.stderr
    assert result.stderr.endswith("compiled\n")


@pytest.mark.parametrize("is_edited", [False, True])
def test_set_up_renews_the_commands_copy_of_changed_code(tmp_path, checkout, is_edited):
    folder = tmp_path / "an environment"
    shutil.copytree(checkout / "mirex_sim", folder / "lib/python3.11/site-packages/mirex_sim")
    (folder / "bin").mkdir()
    stand_in(folder / "bin", "pip", "")
    answers = f'"-m pip"*) echo renewed;; *" -m mirex_sim"*) ;; *) exec "{sys.executable}" "$@"'
    stand_in(folder / "bin", "python", f'case "$*" in {answers};; esac')
    with (checkout / "mirex_sim/errors.py").open("a") as file:
        file.write("# mended\n" * is_edited)
    result = call(checkout / "run_mirex.sh", "--setup", env={**os.environ, "MIREX_SIM_ENV": folder})
    assert ("renewed" in result.stderr) == is_edited
