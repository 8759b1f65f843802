"""Copies one commit of a repository, or a folder of it, to a new folder, for src/skills/repository.ts."""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import program


def main() -> None:
    order = json.load(sys.stdin)
    url, ref, path, to = order["url"], order["ref"], order["path"], Path(order["to"])
    with tempfile.TemporaryDirectory(prefix="berth-fetch-") as scratch:
        work = Path(scratch).resolve()
        commit = check_out(work, url, ref)
        shutil.rmtree(work / ".git")
        wanted = (work / (path or "")).resolve()
        if not wanted.is_relative_to(work) or not wanted.is_dir():
            folders = ", ".join(sorted(each.name for each in work.iterdir() if each.is_dir())[:20])
            raise program.Refused(f"it has no folder {json.dumps(path)}. At its top: {folders or 'none'}.")
        source = json.dumps({"url": url, "ref": ref, "path": path, "commit": commit}, indent=2)
        (wanted / ".source.json").unlink(missing_ok=True)
        (wanted / ".source.json").write_text(source + "\n")
        deliver(wanted, to)
    print(source)


def check_out(work: Path, url: str, ref: str | None) -> str:
    def git(*arguments: str) -> subprocess.CompletedProcess[str]:
        command = [program.require("git", "git"), "-C", str(work), *arguments]
        return subprocess.run(command, capture_output=True, text=True, errors="replace")

    git("init", "--quiet")
    fetched = git("fetch", "--quiet", "--depth=1", "--", url, ref or "HEAD")
    revision = "FETCH_HEAD"
    if fetched.returncode and "shallow" in fetched.stderr:
        fetched = git("fetch", "--quiet", "--", url, ref or "HEAD")
    if fetched.returncode and ref and re.fullmatch("[0-9a-f]{4,64}", ref):
        # A server hands out a commit by its whole name alone, and some not even then.
        fetched = git("fetch", "--quiet", "--tags", "--", url, "+refs/heads/*:refs/remotes/origin/*")
        revision = ref
    if fetched.returncode:
        raise program.Refused(explain(fetched.stderr))
    commit = git("rev-parse", "--verify", "--quiet", f"{revision}^{{commit}}").stdout.strip()
    if not commit:
        raise program.Refused(f"it has no commit {ref}. Check the ref.")
    checked_out = git("checkout", "--quiet", "--detach", commit)
    if checked_out.returncode:
        raise program.Refused(explain(checked_out.stderr))
    return commit


def explain(complaint: str) -> str:
    if re.search("could not read Username|Permission denied .publickey|Host key verification", complaint):
        return "it is private, or does not exist. Check the address, or clone it with run_with_secret."
    return f"git says: {complaint.strip()[-600:]}"


def deliver(folder: Path, to: Path) -> None:
    """Beside its place first, so that the folder appears whole or not at all."""
    try:
        to.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".berth-fetch-", dir=to.parent) as beside:
            copy = Path(beside, "copy")
            shutil.copytree(folder, copy, symlinks=True)
            copy.chmod(0o755)
            os.rename(copy, to)
    except OSError as error:
        raise program.Refused(f"it could not be saved: {error.strerror or 'a file could not be copied'}.")


program.run(main)
