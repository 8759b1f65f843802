"""Reports what a skill's files ask for. src/skills/dependencies.ts decides what that means."""

import ast
import importlib.util
import json
import os
import re
import site
import sys
import tomllib
import warnings
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import program

_FILE_BYTES = 1024 * 1024
# One more than a skill may need, so that the daemon can tell.
_NAMES = 201
_REQUIREMENTS = 1000
_DEBIAN_PYTHON = "/usr/lib/python3/dist-packages"
_SKIPPED = {"node_modules", "site-packages", "__pycache__", "test", "tests"}
_NODE_SUFFIXES = {".js", ".mjs", ".cjs", ".ts", ".mts", ".cts"}
# Each holds many packages, so the name alone says nothing.
_NAMESPACES = {"azure", "google", "google.cloud"}

# What a script says of itself for `uv run` (PEP 723).
_INLINE = re.compile(r"^# /// script\n((?:#(?! ///).*\n)+)# ///$", re.MULTILINE)

# Comments and strings are matched too, so that nothing inside them is taken for an import.
_JAVASCRIPT = re.compile(
    r"""//[^\n]*|/\*.*?(?:\*/|\Z)|`(?:\\.|[^`\\])*`?|"(?:\\.|[^"\\\n])*"?|'(?:\\.|[^'\\\n])*'?"""
    r"""|(?<![\w.$])(?:(?:require|import)\s*\(|from|import)\s*["']([^"'\n]+)["']""",
    re.DOTALL,
)


def main() -> None:
    top = Path(sys.argv[1])
    if not top.is_dir():
        raise program.Refused("the shell does not have that folder yet. Retry once running jobs have ended.")
    files = list(walk(top))
    local = {part.removesuffix(".py") for file in files if file.suffix == ".py" for part in parts(top, file)}
    python = {name for file in files if is_script(file, {".py"}, b"python") for name in python_imports(file)}
    wanted = sorted(n for n in python if n.split(".")[0] not in local | sys.stdlib_module_names)[:_NAMES]
    node = {name for file in files if is_script(file, _NODE_SUFFIXES, b"node") for name in node_imports(file)}
    listed = list(islice(requirements(files), _REQUIREMENTS))
    see_site_packages()
    report = {
        "requirements": listed,
        "package_json": [text(file) for file in files if file.name.lower() == "package.json"][:10],
        "python": [{"module": name, "found": can_import(name)} for name in wanted],
        "node": sorted(node)[:_NAMES],
        "bundled": sorted(bundled_packages(top, files))[:5000],
    }
    json.dump(report, sys.stdout)


def walk(top: Path) -> Iterator[Path]:
    for folder, folders, names in os.walk(top):
        folders[:] = sorted(name for name in folders if name not in _SKIPPED and not name.startswith("."))
        for name in sorted(names):
            file = Path(folder, name)
            if file.is_file() and file.stat().st_size <= _FILE_BYTES:
                yield file


def parts(top: Path, file: Path) -> tuple[str, ...]:
    return file.relative_to(top).parts


def is_script(file: Path, suffixes: set[str], interpreter: bytes) -> bool:
    if file.suffix:
        return file.suffix.lower() in suffixes
    first_line = file.read_bytes().partition(b"\n")[0]
    return first_line.startswith(b"#!") and interpreter in first_line


def text(file: Path) -> str:
    data = file.read_bytes()
    # `pip freeze > requirements.txt` in PowerShell writes UTF-16.
    return data.decode("utf-16" if data[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig", errors="replace")


def requirements(files: list[Path]) -> Iterator[dict[str, str]]:
    for source, line in requirement_lines(files):
        requirement, _, marker = re.sub(r"(^|\s)(#|--hash\b).*", "", line[:1000]).partition(";")
        if requirement.strip() and applies_here(marker):
            yield {"from": source, "text": requirement.strip()}


def requirement_lines(files: list[Path]) -> Iterator[tuple[str, str]]:
    for file in files:
        name = file.name.lower()
        if name == "requirements.txt":
            yield from ((name, line) for line in re.sub(r"\\\r?\n", " ", text(file)).splitlines())
        elif name == "pyproject.toml":
            yield from ((name, line) for line in dependencies_in(text(file), "project"))
        elif is_script(file, {".py"}, b"python") and (block := _INLINE.search(text(file).replace("\r", ""))):
            yield from (("script", line) for line in dependencies_in(re.sub("(?m)^#", "", block[1])))


def dependencies_in(toml: str, table: str | None = None) -> list[str]:
    try:
        document = tomllib.loads(toml)
        listed = (document[table] if table else document)["dependencies"]
    except (ValueError, LookupError, TypeError, RecursionError):
        return []  # The imports still give guesses.
    return [each for each in listed if isinstance(each, str)] if isinstance(listed, list) else []


def applies_here(marker: str) -> bool:
    """A requirement may be for another system, or for an older Python."""
    if not marker.strip():
        return True
    sys.path.append(_DEBIAN_PYTHON)
    try:
        from packaging.markers import Marker  # type: ignore

        return bool(Marker(marker).evaluate())
    except (ValueError, LookupError, RecursionError):
        return True
    finally:
        sys.path.pop()


def python_imports(file: Path) -> Iterator[str]:
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(text(file))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return  # A template, or Python 2. Running it says more than a guess would.
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (package_of(alias.name) for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.level == 0:
            yield from (package_of(f"{node.module}.{alias.name}") for alias in node.names)


def package_of(module: str) -> str:
    name, *rest = module.split(".")
    while name in _NAMESPACES and rest:
        name += "." + rest.pop(0)
    return name


def node_imports(file: Path) -> Iterator[str]:
    for found in _JAVASCRIPT.finditer(text(file)):
        if found[1] and found[1][0] not in "./#":
            yield "/".join(found[1].split("/")[: 2 if found[1].startswith("@") else 1])


def bundled_packages(top: Path, files: list[Path]) -> set[str]:
    folders = {top, *(file.parent for file in files)}
    patterns = ("[!@.]*", "@*/*")
    return {
        str(package.relative_to(folder / "node_modules"))
        for folder in folders
        for pattern in patterns
        for package in (folder / "node_modules").glob(pattern)
    }


def see_site_packages() -> None:
    """Berth's scripts start without them. From here on, this looks where the user's own Python does."""
    del sys.path[0]
    site.main()
    site.addsitedir(site.getusersitepackages())


def can_import(module: str) -> bool:
    try:
        return importlib.util.find_spec(module) is not None
    except (ImportError, ValueError):
        return False


program.run(main)
