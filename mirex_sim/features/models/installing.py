"""Getting the packaged model, musicnn, from its makers' wheel, and finding it again."""

import hashlib
import io
import os
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

import platformdirs

from mirex_sim.errors import FormatError, MirexError
from mirex_sim.formats.files import StrPath, replacing
from mirex_sim.plugins.digests import file_digest

FOLDER_VARIABLE = "MIREX_SIM_MODELS"
WHEEL = "musicnn-0.1.0-py3-none-any.whl"
WHEEL_SHA256 = "f38a4890c648c1ddbb141c5d96d2b0a8cfcd36746002d896989f7b88beb65cfa"

_REQUIREMENT = "musicnn==0.1.0"
_WEIGHTS = "musicnn/MSD_musicnn/.data-00000-of-00001"
_LICENCE = "musicnn-0.1.0.dist-info/LICENSE.md"
# Raise the number when the conversion changes, so that an older one is not used.
_FILE = "msd-musicnn-1.onnx"
# The file ends in the hash of all before, as one more field of ONNX's: `doc_string`, 64 long.
_SEAL_START = b"\x32\x40"
_SEAL_LENGTH = len(_SEAL_START) + 64


def install_model(source: StrPath | None = None, *, folder: StrPath | None = None) -> Path:
    """Convert musicnn to ONNX, unless a sound copy is there already, and return the file's path.

    `source` is the makers' wheel, or a folder that holds it. Without one, pip fetches the wheel
    under the user's own settings. The wheel is only read: nothing of it is installed or run.
    The file goes to `folder`, or to where runs look for it: the folder that MIREX_SIM_MODELS
    names, or else the user's cache. It appears whole or not at all.
    """
    path = model_path(folder)
    given = None if source is None else _checked_wheel(Path(source))
    if _is_sound(path):
        return path
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        cause = f"cannot be made: {error.strerror}"
        cause += "" if folder else f"; name another folder in {FOLDER_VARIABLE}"
        raise FormatError(path.parent, cause) from error
    # The `onnx` package is slow to import, and a run has no need of it.
    from mirex_sim.features.models import checkpoint, musicnn

    wheel = given or _downloaded_wheel()
    model = musicnn.convert(checkpoint.Checkpoint(wheel.read(_WEIGHTS)))
    with replacing(path.with_suffix(".LICENSE.md")) as file:
        file.write(wheel.read(_LICENCE))
    with replacing(path) as file:
        file.write(model + _seal(model))
    return path


def model_path(folder: StrPath | None = None) -> Path:
    """Where the converted model is, or would be, in `folder` or else in the one that runs use."""
    cache = platformdirs.user_cache_path("mirex-sim") / "models"
    return Path(folder or os.environ.get(FOLDER_VARIABLE) or cache).expanduser().absolute() / _FILE


def installed_model() -> Path:
    """The converted model's path. Without a sound file there, the error says what to type."""
    path = model_path()
    if not _is_sound(path):
        state = "is damaged or unreadable" if os.path.exists(path) else "is not installed"
        raise MirexError(
            f"the musicnn model {state} in {path.parent}; run: mirex-sim model install"
        )
    return path


def _seal(model: bytes) -> bytes:
    return _SEAL_START + hashlib.sha256(model).hexdigest().encode()


def _is_sound(path: Path) -> bool:
    try:
        data = path.read_bytes()
    except OSError:
        return False
    return data[-_SEAL_LENGTH:] == _seal(data[:-_SEAL_LENGTH])


def _checked_wheel(source: Path) -> zipfile.ZipFile:
    path = source / WHEEL if source.is_dir() else source
    if not path.is_file():
        raise FormatError(path, "no such file")
    if (found := file_digest(path)) != WHEEL_SHA256:
        cause = f"not the makers' {WHEEL}: its SHA-256 is {found}, not {WHEEL_SHA256}"
        raise FormatError(path, cause)
    return zipfile.ZipFile(io.BytesIO(path.read_bytes()))


def _downloaded_wheel() -> zipfile.ZipFile:
    # Only a wheel will do: pip runs the code of a source package to learn its name.
    options = ["--no-deps", "--only-binary=:all:", "--disable-pip-version-check", "--no-input"]
    with tempfile.TemporaryDirectory(prefix="mirex-sim-") as folder:
        command = [sys.executable, "-m", "pip", "download", *options, "--dest", folder]
        pip = subprocess.run(
            [*command, _REQUIREMENT], capture_output=True, text=True, errors="replace"
        )
        if pip.returncode:
            cause = pip.stderr.strip().rpartition("\n")[2]
            raise MirexError(
                f"pip could not fetch {WHEEL} ({cause}). Get it elsewhere with 'pip download "
                f"--no-deps {_REQUIREMENT}', then run: mirex-sim model install --from {WHEEL}"
            )
        return _checked_wheel(Path(folder))
