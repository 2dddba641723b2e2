"""A submission's argument lists: their placeholders, programs and the files that they name."""

import os
import re
import shutil
import sys
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from pathlib import Path

import mirex_sim

PLACEHOLDERS = ("scratch", "list", "out", "threads", "python")

_PLACEHOLDER = re.compile(r"(?<!\$)\{(\w+)\}")
_THIS_PROGRAM = "mirex-sim"
_PACKAGE = Path(mirex_sim.__file__).parent


def filled(call: Sequence[str], values: Mapping[str, object]) -> list[str]:
    """The arguments with these placeholders and `{python}` replaced. Other braces stay.

    The program `mirex-sim` is that of this Python, whatever is on the PATH.

    >>> filled(["./run", "--to={out}", "{other}"], {"out": "a b.txt"})
    ['./run', '--to=a b.txt', '{other}']
    """
    known = {"python": sys.executable, **values}
    program, *arguments = (
        _PLACEHOLDER.sub(lambda match: str(known.get(match[1], match[0])), word) for word in call
    )
    if program == _THIS_PROGRAM:
        return [sys.executable, "-P", "-m", "mirex_sim", *arguments]
    return [os.path.expanduser(program), *arguments]


def is_ours(call: Sequence[str]) -> bool:
    """Whether the call runs this package, whose exit status 3 means "done but for some tracks"."""
    programs = {os.path.basename(word) for word in call[:2]}
    return bool(programs & {_THIS_PROGRAM, "run_mirex.sh"}) or "mirex_sim" in _modules(call)


def faults(call: Sequence[str], home: Path) -> Iterator[str]:
    """What would keep the call from starting in the folder `home`."""
    for word in call:
        if "\0" in word:
            yield f"{word!r} holds a null character"
            return
        # Only a bare word is judged: a script that is given as an argument has braces of its own.
        typed = re.fullmatch(r"(?:-[\w-]+=?)?\{([A-Za-z_]\w*)\}(?:[/.]\S*)?", word)
        if typed and typed[1] not in PLACEHOLDERS:
            choices = ", ".join(f"{{{name}}}" for name in PLACEHOLDERS)
            yield f"unknown placeholder {{{typed[1]}}}; choose from {choices}"
    program = filled(call, {})[0]
    if _PLACEHOLDER.search(program) or _find(program, home):
        return
    if not os.path.isfile(home / program):
        spaces = "; give each argument as an item of its own" if " " in program else ""
        yield f"the program {program!r} is not found{spaces}"
    elif os.sep in program:
        yield f"the program {program!r} is not executable"
    else:
        yield f"the program {program!r} is not on the PATH; write ./{program}"


def named_paths(call: Sequence[str], home: Path) -> dict[str, Path]:
    """Every place that the call may mean, whether it exists or not, by the word that names it."""
    program, *arguments = filled(call, {})
    words = [*arguments, *(word.partition("=")[2] for word in arguments)]
    for module in _modules(call):
        top = module.partition(".")[0]
        words += [top, f"{top}.py"]
    paths = {word: home / word for word in words if word.strip(os.sep)}
    paths[call[0]] = _find(program, home) or home / program
    return paths | ({"mirex_sim": _PACKAGE} if is_ours(call) else {})


def _modules(call: Sequence[str]) -> list[str]:
    return [module for option, module in pairwise(call) if option == "-m"]


def _find(program: str, home: Path) -> Path | None:
    found = shutil.which(home / program if os.sep in program else program)
    return Path(found) if found else None
