"""The steps before and after git's network step, for src/secrets/git/run.ts.

They run in the user's own container, with the workspace's configuration and hooks and without the secret.
"""

import contextlib
import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any

import program

_HOME = Path("/root")
_ORDER: dict[str, Any] = json.load(sys.stdin)
_OUTPUT: dict[str, Any] = {"exit_code": 0, "stdout": "", "stderr": ""}
_OUTPUT_CHARACTERS = 1024 * 1024


def main() -> None:
    os.environ.update(_ORDER["variables"])
    try:
        os.chdir(_ORDER["workdir"])
    except OSError as error:
        raise program.Refused(f"the workdir cannot be used: {error.strerror}.")
    answer = {"prepare": prepare, "finish": finish, "abandon": abandon}[_ORDER["step"]]()
    json.dump(answer or _OUTPUT, sys.stdout)


def ask(*arguments: str) -> str:
    """Git's answer, or nothing if it has none."""
    asked = subprocess.run([_ORDER["git"], *arguments], capture_output=True)
    return "" if asked.returncode else os.fsdecode(asked.stdout).rstrip("\n")


def do(*arguments: str, stdin: str = "") -> None:
    """Unless something has failed already. What git says is passed on."""
    if _OUTPUT["exit_code"]:
        return
    done = subprocess.run([_ORDER["git"], *arguments], input=os.fsencode(stdin), capture_output=True)
    _OUTPUT["exit_code"] = min(abs(done.returncode), 255)
    _OUTPUT["stdout"] += done.stdout.decode(errors="replace")[:_OUTPUT_CHARACTERS]
    _OUTPUT["stderr"] += done.stderr.decode(errors="replace")[:_OUTPUT_CHARACTERS]


def git_path(name: str) -> Path:
    return Path(ask("rev-parse", "--git-path", name))


def prepare() -> dict[str, Any]:
    if _ORDER["subcommand"] == "clone":
        return prepare_clone()
    if not ask("rev-parse", "--git-dir"):
        if _ORDER["subcommand"] != "ls-remote" or not _ORDER["remote"]:
            raise program.Refused("the workdir is not in a git repository. Set workdir to one.")
        return {"url": _ORDER["remote"], "remote": None, "repository": None, "clone": None}
    remotes, pushing = ask("remote").split(), _ORDER["subcommand"] == "push"
    if "--all" in _ORDER["options"] and not pushing and len(remotes) > 1:
        raise program.Refused(f"one run reaches one remote. Name one of {', '.join(remotes)}.")
    named = _ORDER["remote"] or default_remote(remotes, pushing)
    remote = named if named in remotes else None
    if not remote and ":" not in named:
        raise program.Refused(f"there is no remote {json.dumps(named)}. Add it with git remote add.")
    url = ask("remote", "get-url", *(["--push"] if pushing else []), "--", remote) if remote else named
    return {"url": url, "remote": remote, "repository": describe(), "clone": None}


def default_remote(remotes: list[str], pushing: bool) -> str:
    branch = ask("branch", "--show-current")
    keys = [*([f"branch.{branch}.pushRemote", "remote.pushDefault"] if pushing else [])]
    configured = (ask("config", "--get", key) for key in [*keys, f"branch.{branch}.remote"])
    return next(filter(None, configured), remotes[0] if len(remotes) == 1 else "origin")


def prepare_clone() -> dict[str, Any]:
    url, remote = _ORDER["remote"], _ORDER["options"].get("--origin", "origin")
    if not re.fullmatch(r"\w[\w.-]{0,99}", remote, re.ASCII):
        raise program.Refused("use letters, digits, dots and dashes for the remote's name.")
    default = re.split("[/:]", url.rstrip("/").removesuffix(".git").rstrip("/"))[-1]
    name = next(iter(_ORDER["operands"]), default)
    folder = within_reach(Path(re.sub("^~(?=/|$)", str(_HOME), name)))
    made = not folder.exists()
    try:
        if not made and (not folder.is_dir() or any(folder.iterdir())):
            raise program.Refused(f"{json.dumps(name)} exists already, and is not an empty folder.")
        folder.mkdir(parents=True, exist_ok=True)
        os.chdir(folder)
    except OSError as error:
        raise program.Refused(f"{json.dumps(name)} cannot be made: {error.strerror}.")
    do("init", "--quiet")
    do("config", f"remote.{remote}.url", url)
    if _OUTPUT["exit_code"]:
        raise program.Refused(_OUTPUT["stderr"])
    clone = {"folder": str(folder), "made": made}
    return {"url": url, "remote": remote, "repository": {**describe(), "settings": []}, "clone": clone}


def within_reach(path: Path) -> Path:
    if not path.resolve().is_relative_to(_HOME):
        raise program.Refused("a run with a secret sees only the home and what is shared. Work there.")
    return path.resolve()


def describe() -> dict[str, Any]:
    branch, shallow = ask("symbolic-ref", "--quiet", "HEAD"), git_path("shallow")
    refs = [line.split(" ") for line in ask("for-each-ref", "--format=%(refname) %(objectname) %(symref)")
            .split("\n") if line]
    settings = ask("config", "--null", "--get-regexp", r"^(remote|branch|push|fetch)\.").split("\0")
    return {
        "objects": str(within_reach(git_path("objects"))),
        "format": ask("rev-parse", "--show-object-format"),
        "head": f"ref: {branch}" if branch else ask("rev-parse", "HEAD"),
        "refs": {name: oid for name, oid, target in refs if not target},
        "shallow": shallow.read_text().split() if shallow.exists() else [],
        "settings": [(entry + "\ntrue").split("\n")[:2] for entry in settings if entry],
    }


def finish() -> None:
    changes, cloning = _ORDER["changes"], _ORDER["clone"]
    if cloning and not _ORDER["succeeded"]:
        return abandon()
    if not changes:
        return
    if cloning:
        os.chdir(cloning["folder"])
    try:
        record(changes)
    except OSError as error:
        raise program.Refused(f"the repository could not be updated: {error.strerror}.")
    if cloning:
        check_out(changes)
    elif _ORDER["subcommand"] == "pull" and _ORDER["succeeded"]:
        integrate(changes["fetched"] or "")


def record(changes: dict[str, Any]) -> None:
    """Also after a failure, since some refs of a push or a fetch may have gone through."""
    if (changes["shallow"] or "").split() != _ORDER["repository"]["shallow"]:
        replace(git_path("shallow"), changes["shallow"])
    if changes["fetched"] is not None:
        replace(git_path("FETCH_HEAD"), changes["fetched"])
    in_use = re.findall("^branch (.*)", ask("worktree", "list", "--porcelain"), re.MULTILINE)
    if busy := [name for name, _, _ in changes["refs"] if name in in_use]:
        raise program.Refused(f"{busy[0]} is checked out in a work tree. Pull there instead.")
    # With the old value, so that a ref which moved meanwhile is not overwritten. Deletions make room first.
    deletions = "".join(f"delete {name} {old}\n" for name, old, new in changes["refs"] if not new)
    updates = "".join(f"update {name} {new} {old or ''}\n" for name, old, new in changes["refs"] if new)
    reason = "update by push" if _ORDER["subcommand"] == "push" else _ORDER["subcommand"]
    for batch in filter(None, (deletions, updates)):
        do("update-ref", "--no-deref", "-m", reason, "--stdin", stdin=batch)
    for key, value in changes["upstreams"]:
        do("config", "--replace-all", key, value)


def replace(path: Path, text: str | None) -> None:
    if text is None:
        return path.unlink(missing_ok=True)
    beside = path.with_name(f"{path.name}.{os.getpid()}")
    beside.write_bytes(os.fsencode(text))
    beside.replace(path)


def check_out(changes: dict[str, Any]) -> None:
    remote, start, options = _ORDER["remote"], changes["start"], _ORDER["options"]
    arrived = {name for name, _, _ in changes["refs"]}

    def tracking(ref: str | None) -> str:
        return (ref or "").replace("refs/heads/", f"refs/remotes/{remote}/", 1)

    do("config", f"remote.{remote}.fetch", changes["refspec"])
    if "--no-tags" in options:
        do("config", f"remote.{remote}.tagOpt", "--no-tags")
    if tracking(changes["default"]) in arrived:
        do("symbolic-ref", f"refs/remotes/{remote}/HEAD", tracking(changes["default"]))
    if tracking(start) not in arrived:
        _OUTPUT["stderr"] += "warning: The repository is empty, or has no default branch to check out.\n"
        return
    if start.startswith("refs/heads/"):
        do("branch", "--quiet", "--track", "--", start.removeprefix("refs/heads/"), tracking(start))
        do("symbolic-ref", "HEAD", start)
    else:
        do("update-ref", "--no-deref", "HEAD", f"{start}^{{commit}}")
    if "--no-checkout" not in options:
        do("checkout", "--quiet", "--force")
    if "--quiet" not in options and not _OUTPUT["exit_code"]:
        _OUTPUT["stderr"] += f"Cloned into {json.dumps(os.getcwd(), ensure_ascii=False)}.\n"


def integrate(fetched: str) -> None:
    """A pull from the repository itself, so that every setting of the user's for pulls applies."""
    heads = []
    for oid, branch in re.findall(r"^(\w+)\t\t(?:branch '(\S+)' of )?", fetched, re.MULTILINE):
        tracking = f"refs/remotes/{_ORDER['remote']}/{branch}"
        heads.append(tracking if ask("rev-parse", "--verify", "--quiet", tracking) == oid else oid)
    if not heads:
        raise program.Refused("it fetched, but this branch follows none there. Name one: pull REMOTE BRANCH.")
    quiet = ["--quiet"] if "--quiet" in _ORDER["options"] else []
    do("pull", "--no-recurse-submodules", *quiet, *_ORDER["integrate"], ".", *heads)
    _OUTPUT["stderr"] = re.sub(r"^From \.\n( \* .*FETCH_HEAD\n)+", "", _OUTPUT["stderr"], flags=re.MULTILINE)


def abandon() -> None:
    """Removes what a failed clone made, unless somebody has begun to work in it."""
    folder = Path(_ORDER["clone"]["folder"])
    with contextlib.suppress(OSError):
        if os.listdir(folder) == [".git"]:
            shutil.rmtree(folder / ".git")
            if _ORDER["clone"]["made"]:
                folder.rmdir()


program.run(main)
