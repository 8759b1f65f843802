"""Git's network step, for src/secrets/git/run.ts.

It runs in a repository of its own, which has a copy of the workspace's refs and shares only its objects.
The agent can put any link among those, so the secret is in no file and in no environment.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import program
import secret_git_login
import secret_setting

_OUTPUT_BYTES = 4 * 1024 * 1024
_SETTINGS = {
    "core.hooksPath": os.devnull,
    # By default git asks each alternate for its refs, under that repository's own configuration.
    "core.alternateRefsCommand": "/usr/bin/true",
    "core.commitGraph": "false",
    "core.multiPackIndex": "false",
    "core.logAllRefUpdates": "false",
    "pack.useBitmaps": "false",
    "maintenance.auto": "false",
    "gc.auto": "0",
    "fetch.recurseSubmodules": "false",
    "push.recurseSubmodules": "no",
}


class Shadow:
    def __init__(self, order: dict[str, Any]) -> None:
        self._git = secret_setting.require(order["git"], "git")
        self._deadline = time.monotonic() + order["seconds"]
        repository = order["repository"]
        env = secret_setting.own_git_directory(
            self._git, secret_setting.clean_environment(), repository["format"] if repository else "sha1"
        )
        self.folder = Path(env["GIT_DIR"])
        self._env = {**env, "GIT_ALLOW_PROTOCOL": order["protocol"], "GIT_NO_LAZY_FETCH": "1"}
        settings = [*_SETTINGS.items(), *secret_git_login.log_in(order, self._git, env)]
        if order["remote"]:
            settings.append((f"remote.{order['remote']}.url", order["url"]))
        if repository:
            self._copy(repository)
            settings += repository["settings"]
        self._env["GIT_CONFIG_COUNT"] = "0"
        for key, value in settings:
            self.set(key, value)

    def set(self, key: str, value: str) -> None:
        index = int(self._env["GIT_CONFIG_COUNT"])
        self._env |= {f"GIT_CONFIG_KEY_{index}": key, f"GIT_CONFIG_VALUE_{index}": value}
        self._env["GIT_CONFIG_COUNT"] = str(index + 1)

    def run(self, *arguments: str) -> dict[str, Any]:
        with tempfile.TemporaryFile() as stdout, tempfile.TemporaryFile() as stderr:
            process = subprocess.Popen(
                [self._git, *arguments], env=self._env, cwd="/", stdout=stdout, stderr=stderr
            )
            try:
                code: int | None = min(abs(process.wait(self._deadline - time.monotonic())), 255)
            except subprocess.TimeoutExpired:
                process.terminate()
                code = None
            said = [os.pread(file.fileno(), _OUTPUT_BYTES, 0) for file in (stdout, stderr)]
        texts = [each.decode(errors="replace") for each in said]
        return {"exit_code": code, "stdout": texts[0], "stderr": texts[1]}

    def changes(self, before: dict[str, str]) -> dict[str, Any]:
        def ask(*arguments: str) -> list[str]:
            asked = subprocess.run([self._git, *arguments], env=self._env, cwd="/", capture_output=True)
            if asked.returncode > 1:
                raise program.Refused("the repository's refs could not be read. Run git fsck.")
            return os.fsdecode(asked.stdout).split("\n")[:-1]

        after = dict(line.split(" ") for line in ask("for-each-ref", "--format=%(refname) %(objectname)"))
        names = sorted(name for name in {*before, *after} if before.get(name) != after.get(name))
        return {
            "refs": [(name, before.get(name), after.get(name)) for name in names],
            "upstreams": [line.split(" ", 1) for line in ask("config", "--local", "--get-regexp", "^branch")],
            "shallow": self._read("shallow"),
            "fetched": self._read("FETCH_HEAD"),
        }

    def _read(self, name: str) -> str | None:
        path = self.folder / name
        return os.fsdecode(path.read_bytes()) if path.exists() else None

    def _copy(self, repository: dict[str, Any]) -> None:
        self._env["GIT_OBJECT_DIRECTORY"] = repository["objects"]
        (self.folder / "HEAD").write_bytes(os.fsencode(repository["head"] + "\n"))
        refs = "".join(f"{oid} {name}\n" for name, oid in repository["refs"].items())
        (self.folder / "packed-refs").write_bytes(os.fsencode(refs))
        if repository["shallow"]:
            (self.folder / "shallow").write_text("".join(f"{oid}\n" for oid in repository["shallow"]))


def main() -> None:
    order = secret_setting.take_order()
    shadow = Shadow(order)
    subcommand, words = order["subcommand"], order["words"]
    more: dict[str, Any] = {}
    if subcommand == "clone":
        output, more = clone(shadow, order)
    else:
        if subcommand in ("fetch", "pull"):
            subcommand, words = "fetch", [word for word in words if word != "--all"]
        output = shadow.run(subcommand, *words, "--", order["remote"] or order["url"], *order["operands"])
    output["stderr"] += secret_git_login.advice(output["stderr"]) if output["exit_code"] else ""
    changed = order["repository"] and subcommand != "ls-remote" and output["exit_code"] is not None
    changes = {**shadow.changes(order["repository"]["refs"]), **more} if changed else None
    json.dump({**output, "changes": changes}, sys.stdout)


def clone(shadow: Shadow, order: dict[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """The fetch that a clone amounts to, and what to check out afterwards."""
    options, remote = order["options"], order["remote"]
    wanted = options.get("--branch")
    candidates = [f"refs/heads/{wanted}", f"refs/tags/{wanted}"] if wanted else []
    listing = shadow.run("ls-remote", "--symref", "--", remote, "HEAD", *candidates)
    if listing["exit_code"] != 0:
        return listing, {}
    lines = [line.split("\t") for line in listing["stdout"].splitlines()]
    default = next((value[5:] for value, name in lines if name == "HEAD" and value.startswith("ref: ")), None)
    start = next((ref for ref in candidates if any(name == ref for _, name in lines)), None)
    if wanted and not start:
        return {"exit_code": 128, "stdout": "", "stderr": f"fatal: {remote} has no branch {wanted}\n"}, {}
    start = start or default

    limits = [word for word in order["words"] if word.startswith(("--depth=", "--shallow-since="))]
    single = "--single-branch" in options or (bool(limits) and "--no-single-branch" not in options)
    source = start if single and start else "refs/heads/*"
    refspec = f"+{source}:{source.replace('refs/heads/', f'refs/remotes/{remote}/', 1)}"
    shadow.set(f"remote.{remote}.fetch", refspec)
    tags = ["--no-tags"] if "--no-tags" in options else [] if single else ["--tags"]
    output = shadow.run("fetch", "--quiet", *limits, *tags, "--", remote) if lines else listing
    return output, {"refspec": refspec, "start": start, "default": default}


program.run(main)
