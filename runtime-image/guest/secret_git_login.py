"""Gives git its token or key through the memory of a helper process: git's credential cache, or ssh-agent."""

import subprocess
import tempfile
from pathlib import Path
from typing import Any

import program
import secret_setting

_SSH_CONFIG = """\
BatchMode yes
StrictHostKeyChecking yes
HostKeyAlias pinned
UserKnownHostsFile {folder}/known_hosts
GlobalKnownHostsFile /dev/null
UpdateHostKeys no
IdentityAgent {folder}/agent
IdentityFile none
PreferredAuthentications publickey
ConnectTimeout 15
"""

_ADVICE = {
    "Host key verification failed": "The server's key is not one that the user pinned with this secret.",
    "Authentication failed": "The server refused the token. Ask the user to check it.",
    "Permission denied (publickey": "The server refused the SSH key. Ask the user to check it.",
    "could not read Username": "The server refused the token, or redirected to a host that may not have it.",
}


def log_in(order: dict[str, Any], git: str, env: dict[str, str]) -> list[tuple[str, str]]:
    """Gives the settings with which git finds the secret."""
    folder, secret = Path(tempfile.mkdtemp()), order["secret"]
    if order["protocol"] == "ssh":
        return _load_key(folder, secret["value"], secret["host_keys"], env)
    # The cache answers for this protocol, host and port alone, so a redirect elsewhere gets nothing.
    host = order["url"].split("/")[2]
    entry = f"protocol={order['protocol']}\nhost={host}\nusername={secret['username']}\n"
    cache = [f"--socket={folder}/cache", "--timeout=86400"]
    store = [git, "credential-cache", *cache, "store"]
    subprocess.run(store, input=f"{entry}password={secret['value']}\n".encode(), env=env, cwd="/", check=True)
    return [("credential.helper", " ".join(["cache", *cache])), ("http.followRedirects", "initial")]


def advice(complaint: str) -> str:
    return next((f"berth: {text}\n" for sign, text in _ADVICE.items() if sign in complaint), "")


def _load_key(folder: Path, key: str, host_keys: list[str], env: dict[str, str]) -> list[tuple[str, str]]:
    ssh = secret_setting.require("/usr/bin/ssh", "openssh-client")
    (folder / "known_hosts").write_text("".join(f"pinned {line}\n" for line in host_keys))
    (folder / "config").write_text(_SSH_CONFIG.format(folder=folder))
    env = {**env, "SSH_AUTH_SOCK": f"{folder}/agent"}
    agent = ["/usr/bin/ssh-agent", "-a", env["SSH_AUTH_SOCK"]]
    subprocess.run(agent, env=env, cwd="/", stdout=subprocess.DEVNULL, check=True)
    added = subprocess.run(["/usr/bin/ssh-add", "-"], input=key.encode(), env=env, capture_output=True)
    if added.returncode:
        raise program.Refused("ssh cannot read the private key. Ask the user to set it again.")
    return [("core.sshCommand", f"{ssh} -F {folder}/config"), ("ssh.variant", "ssh")]
