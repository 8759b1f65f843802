#!/usr/bin/env python3
"""Moves many files and replaces none. PLAN is a JSON object of old and new paths."""

import argparse
import json
import os
import shutil
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("plan", type=Path, help="relative paths start at its folder")
    parser.add_argument("--apply", action="store_true", help="without it, the plan is only checked")
    parser.add_argument("--undo", action="store_true", help="move everything back")
    arguments = parser.parse_args()
    try:
        moves = _read(arguments.plan)
    except (OSError, ValueError, TypeError) as error:
        sys.exit(f'Give a JSON file such as {{"old": "new"}}: {error}')
    if arguments.undo:
        moves = [(new, old) for old, new in moves]
    # What has moved already is left out, so a run that was cut short can be finished or undone.
    moves = [(old, new) for old, new in moves if os.path.lexists(old) or not os.path.lexists(new)]
    if problems := list(_problems(moves)):
        sys.exit("\n".join(["Nothing was moved.", *problems]))
    if not arguments.apply:
        return print(f"{len(moves)} to move. Add --apply to do it.")
    for done, (old, new) in enumerate(moves):
        try:
            new.parent.mkdir(parents=True, exist_ok=True)
            shutil.move(old, new)
        except OSError as error:
            sys.exit(f"Stopped after {done} of {len(moves)}: {error}. Run it again, or add --undo.")
    print(f"Moved {len(moves)}.")


def _read(plan: Path) -> list[tuple[Path, Path]]:
    def locate(name: str) -> Path:
        path = plan.parent / os.path.expanduser(name)
        return path.parent.resolve() / path.name

    moves = [(locate(old), locate(new)) for old, new in dict(json.loads(plan.read_bytes())).items()]
    return [(old, new) for old, new in moves if old != new]


def _problems(moves: list[tuple[Path, Path]]) -> Iterator[str]:
    named = Counter(path for move in moves for path in move)
    for path, count in named.items():
        if count > 1:
            yield f"{path} is in the plan {count} times."
        if any(parent in named for parent in path.parents):
            yield f"{path} is inside a folder that the plan also names."
    for old, new in moves:
        home = next(parent for parent in new.parents if os.path.lexists(parent))
        if not os.path.lexists(old):
            yield f"{old} does not exist."
        elif os.path.lexists(new):
            yield f"{new} exists already."
        elif not (home.is_dir() and os.access(home, os.W_OK) and os.access(old.parent, os.W_OK)):
            yield f"{old.parent} or {home} is not a folder that you can write in."


if __name__ == "__main__":
    main()
