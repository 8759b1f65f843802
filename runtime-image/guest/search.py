"""Searches with ripgrep, telling it each file's encoding. src/files/search/ripgrep.ts is the other side."""

import json
import os
import re
import stat
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from typing import IO, TypedDict

import program
from encoding import WHOLE_TEXT_BYTES, Format, format_of

# Paths for one run of ripgrep: few at first, for a search that is soon cut, then what a command line holds.
_FIRST_BATCH_BYTES = 4096
_BATCH_BYTES = 1 << 17
_ROW = re.compile(rb"([^\0]*)\0(\d+)(?::(\d+):|-)")


class Request(TypedDict):
    root: str
    skip: list[str]
    skip_names: list[str]
    use_ignore_files: bool
    pattern: str
    glob: str | None
    ignore_case: bool
    context: int
    line_characters: int


def main() -> None:
    request: Request = json.load(sys.stdin)
    rg = [program.require("rg", "ripgrep"), "--no-config", "--null"]
    searcher = Searcher(rg, request)
    paths = _files(rg, request) if os.path.isdir(request["root"]) else iter([request["root"]])
    batch: list[str] = []
    size, room = 0, _FIRST_BATCH_BYTES
    for path in paths:
        batch.append(path)
        size += len(path)
        if size >= room:
            searcher.search(batch)
            batch, size, room = [], 0, min(2 * room, _BATCH_BYTES)
    searcher.search(batch)


def _files(rg: list[str], request: Request) -> Iterator[str]:
    """In order, so that the same search is cut at the same place. ripgrep lists no links and no devices."""
    root, glob = request["root"], request["glob"]
    command = [*rg, "--files", "--hidden", "--sort=path", "--no-ignore-messages"]
    command += [] if request["use_ignore_files"] else ["--no-ignore"]
    # The last glob that matches decides, so the exclusions follow the caller's.
    command += [f"--iglob={re.sub(r'^[.]/', '/', glob)}"] if glob else []
    command += [f"--iglob=!{name}/" for name in request["skip_names"]]
    skipped = tuple(f"{folder}/" for folder in request["skip"])
    command += [f"--iglob=!{folder}" for folder in ("/proc/", "/sys/", "/dev/") if root == "/"]
    if not os.access(root, os.R_OK | os.X_OK):
        return _emit("unreadable", path=root)
    with tempfile.TemporaryFile() as errors:
        with subprocess.Popen(command, cwd=root, stdout=subprocess.PIPE, stderr=errors) as listing:
            paths = (os.path.join(root, os.fsdecode(name)) for name in _names(listing.stdout))
            yield from (path for path in paths if not path.startswith(skipped))
        errors.seek(0)
        for line in map(os.fsdecode, errors):
            if "error parsing glob" in line:
                raise program.Refused("the glob is not valid. Use one such as *.md or src/**/*.{ts,js}.")
            if closed := re.match(r"rg: (.+?): .*\(os error 13\)", line):
                _emit("unreadable", path=os.path.normpath(os.path.join(root, closed[1])))


def _names(stream: IO[bytes] | None) -> Iterator[bytes]:
    rest = b""
    while stream and (piece := os.read(stream.fileno(), 65536)):
        *names, rest = (rest + piece).split(b"\0")
        yield from names


class Searcher:
    def __init__(self, rg: list[str], request: Request) -> None:
        self._width = request["line_characters"]
        self._command = [
            *rg, "--text", "--crlf", "--threads=1", "--no-messages", "--with-filename", "--no-heading",
            "--line-number", "--column", "--no-context-separator", f"--context={request['context']}",
            "--ignore-case" if request["ignore_case"] else "--case-sensitive",
            # Apart, since ripgrep would drop a = from the start of an attached value.
            "--regexp", request["pattern"].encode(errors="replace").decode(),
        ]

    def search(self, paths: list[str]) -> None:
        groups: dict[Format, list[str]] = {}
        for path in paths:
            if found := _format_at(path):
                groups.setdefault(found, []).append(path)
        for (charset, only_cr), group in groups.items():
            # Left to itself, ripgrep reads UTF-8 with no decoding, which is quicker.
            if not only_cr:
                self._run([f"--encoding={'auto' if charset == 'utf-8' else charset}", "--", *group])
                continue
            for path in group:
                self._run_with_lf(path, charset)

    def _run_with_lf(self, path: str, charset: str) -> None:
        with open(path, encoding=charset, errors="replace") as source, tempfile.TemporaryFile() as copy:
            while text := source.read(WHOLE_TEXT_BYTES):
                copy.write(text.encode())
            copy.seek(0)
            self._run(["-"], copy, path)

    def _run(self, arguments: list[str], stdin: IO[bytes] | None = None, name: str | None = None) -> None:
        command = [*self._command, *arguments]
        with subprocess.Popen(command, stdin=stdin, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as rg:
            row = b""
            for piece in rg.stdout or ():
                # A name may hold line breaks, so a row is whole only once the NUL after the name has come.
                row += piece
                if found := _ROW.match(row):
                    column = int(found[3] or 1) - 1
                    text = self._excerpt(row[found.end():].removesuffix(b"\n").removesuffix(b"\r"), column)
                    path = name or os.fsdecode(found[1])
                    _emit("match" if found[3] else "context", path=path, line=int(found[2]), text=text)
                    row = b""
            complaint = rg.stderr.read(2000) if rg.stderr else b""
        if rg.returncode < 0:
            sys.exit(f"ripgrep was ended by signal {-rg.returncode}.")
        # With --no-messages, only the pattern is ever complained of.
        if complaint:
            why = complaint.decode(errors="replace").removeprefix("rg: ").split("\n\n")[0].strip()
            _emit("bad_pattern", why=why)
            sys.exit()

    def _excerpt(self, line: bytes, column: int) -> str:
        """The line, or of a long one the part around the match."""
        reach = 4 * self._width
        before = line[max(0, column - reach):column].decode(errors="replace")
        text = before + line[column:column + reach + 4].decode(errors="replace")
        if len(text) <= self._width and column <= reach:
            return text
        start = max(0, min(len(before) - self._width // 4, len(text) - self._width))
        end = start + self._width
        return ("…" if start or column > reach else "") + text[start:end] + ("…" if end < len(text) else "")


def _format_at(path: str) -> Format | None:
    try:
        fd = os.open(path, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK | os.O_NOCTTY)
        try:
            return format_of(fd) if stat.S_ISREG(os.fstat(fd).st_mode) else None
        finally:
            os.close(fd)
    except FileNotFoundError:
        return None
    except OSError:
        _emit("unreadable", path=path)
        return None


def _emit(kind: str, **fields: object) -> None:
    print(json.dumps({"is": kind, **fields}), flush=True)


program.run(main)
