"""The user's own packages: which ones some code imports, and which version a process has loaded.

A package here is anything with a top-level name: a folder, or a single file.
"""

import ast
import dis
import functools
import importlib.util
import os
import site
import sys
import sysconfig
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from types import CodeType

import xxhash

OUR_PACKAGE = __name__.partition(".")[0]

_LIBRARY_FOLDERS = (
    sysconfig.get_path("stdlib"),
    site.getusersitepackages(),
    *site.getsitepackages(),
)
_PLAIN = (int, float, str, tuple)

_loaded_versions: dict[str, str] = {}


def package_of(item: object) -> str:
    """The package that defines a class or a function, or an instance's class."""
    return str(getattr(item, "__module__", "")).partition(".")[0]


def is_users(package: str) -> bool:
    """Whether it can be imported, and is not ours, Python's or installed among the libraries."""
    return not all(map(_is_installed, _places(package)))


def versions(packages: Iterable[str]) -> dict[str, str]:
    """A hash of the files of each of these packages, and of the user's that those import."""
    found, waiting = dict[str, str](), set(packages)
    while waiting:
        package = waiting.pop()
        texts = list(_texts(package))
        found[package] = xxhash.xxh3_64_hexdigest(b"\0".join(texts))
        if is_users(package):
            imported = set[str]().union(*map(imports_of_text, texts))
            waiting.update(filter(is_users, imported - found.keys()))
    return found


def forget_outdated(current: Mapping[str, str]) -> bool:
    """Have these packages imported anew if one's version has changed, and say whether so."""
    changed = any(_loaded_versions.get(package, now) != now for package, now in current.items())
    if changed:
        for name in list(sys.modules):
            if name.partition(".")[0] in current:
                del sys.modules[name]
    _loaded_versions.update(current)
    return changed


def reassigned(packages: Mapping[str, str]) -> dict[tuple[str, str], object]:
    """By module and name, the values in memory that are not the constants in the module's file.

    `packages` has each one's version.
    """
    changed: dict[tuple[str, str], object] = {}
    for name, module in list(sys.modules.items()) if packages else ():
        package = name.partition(".")[0]
        if package in packages and (file := getattr(module, "__file__", None)):
            for key, constant in _constants(file, packages[package]).items():
                if isinstance(x := vars(module).get(key), _PLAIN) and x != constant:
                    changed[name, key] = x
    return changed


def folder_of(package: str) -> str:
    """The folder from which one of the user's packages is imported."""
    return os.path.dirname(os.path.abspath(_places(package)[0]))


def imports(code: CodeType) -> set[str]:
    """The packages that this code may import, in its functions too."""
    steps = list(instructions(code))
    names = [step.argval for step in steps if step.opname == "IMPORT_NAME"]
    if any(step.argval in ("import_module", "__import__") for step in steps):
        names += [step.argval for step in steps if step.opname == "LOAD_CONST"]
    return {name.partition(".")[0] for name in names if isinstance(name, str)}


def instructions(code: CodeType) -> Iterator[dis.Instruction]:
    """Those of the code, and of all that it defines."""
    yield from dis.get_instructions(code)
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from instructions(constant)


@functools.cache
def imports_of_text(text: bytes) -> set[str]:
    """`imports`, for a file's contents."""
    try:
        return imports(compile(text, "", "exec"))
    except (SyntaxError, ValueError):  # an extension module, or a file that is half written
        return set()


@functools.cache
def _constants(file: str, version: str) -> dict[str, object]:
    """The names that a file sets only once, to a literal. `version` is for the cache."""
    try:
        tree = ast.parse(Path(file).read_bytes())
    except (OSError, SyntaxError, ValueError):
        return {}
    names = (node for node in ast.walk(tree) if isinstance(node, ast.Name))
    assignments = Counter(name.id for name in names if isinstance(name.ctx, ast.Store))
    found = {}
    for node in tree.body:
        match node:
            case ast.Assign([ast.Name(name)], value) | ast.AnnAssign(ast.Name(name), _, value):
                with suppress(ValueError):
                    if value and assignments[name] == 1:
                        found[name] = ast.literal_eval(value)
    return found


@functools.cache
def _is_installed(place: str) -> bool:
    if place.startswith(_LIBRARY_FOLDERS):
        return True
    # A cluster's environment modules and `pip install --target` keep libraries anywhere.
    folder, name = os.path.split(place)
    records = (record.read_bytes() for record in Path(folder).glob("*.dist-info/RECORD"))
    return any(b"\n" + os.fsencode(name) + b"/" in b"\n" + record for record in records)


def _places(package: str) -> list[str]:
    if package in (OUR_PACKAGE, "__main__") or not package.isidentifier():
        return []
    try:
        spec = importlib.util.find_spec(package)
    except ValueError:  # a module that was made in memory
        return []
    if spec is None:
        return []
    return list(spec.submodule_search_locations or [str(spec.origin)] * spec.has_location)


def _texts(package: str) -> Iterator[bytes]:
    # An installed package's extensions may be huge, and nobody edits them in place.
    suffixes = (".py", ".so", ".pyd") if is_users(package) else (".py",)
    for place in map(Path, _places(package)):
        for file in sorted(place.rglob("*")) if place.is_dir() else [place]:
            # Jupyter keeps copies in a hidden folder.
            is_hidden = any(part.startswith(".") for part in file.relative_to(place).parts)
            if file.suffix in suffixes and not is_hidden:
                with suppress(OSError):
                    yield file.read_bytes()
