"""Runs a registered binary with its secret, for src/secrets/run-binary.ts."""

import os
import subprocess
import sys

import program
import secret_setting

_PACKAGES = {"psql": "postgresql-client", "gh": "gh"}


def main() -> None:
    order = secret_setting.take_order()
    path = secret_setting.require(order["path"], _PACKAGES.get(os.path.basename(order["path"]), "it"))
    env = {**secret_setting.clean_environment(), **order["env"]}
    # For a program that runs git itself, as gh does.
    env = secret_setting.own_git_directory("/usr/bin/git", env)
    if "relay" in order:
        import secret_relay

        env |= secret_relay.start(**order["relay"])
    code = subprocess.run([path, *order["args"]], env=env, input=order["stdin"].encode(errors="replace"))
    sys.exit(code.returncode if code.returncode >= 0 else 128 - code.returncode)


program.run(main)
