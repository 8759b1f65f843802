"""Loads Berth's nftables table. It runs in a one-shot container of the clean image, on the host's network.

Arguments: the lines of the script, from src/runtime/network/rules.ts. If they are refused, it prints why.
"""

import ipaddress
import subprocess
import sys

# nft has no empty set, so each holds an address that no packet from a bridge can have.
_NOTHING = "127.0.0.1"
# A wider route is a VPN's way to the whole internet.
_WIDEST_NEIGHBOURHOOD = 16


def resolvers() -> list[str]:
    """The engine forwards a container's questions to these from inside that container."""
    with open("/etc/resolv.conf", errors="replace") as file:
        named = [words[1] for words in map(str.split, file) if words[1:] and words[0] == "nameserver"]
    return [address for address in named if _is_ipv4(address)]


def neighbours() -> list[str]:
    """The networks that the host is directly on. A home or an office may use public addresses."""
    with open("/proc/net/route") as file:
        routes = [line.split() for line in file][1:]
    direct = [
        ipaddress.IPv4Network((_dotted(route[1]), _dotted(route[7])), strict=False)
        for route in routes
        if int(route[2], 16) == 0
    ]
    near = [network for network in direct if network.prefixlen >= _WIDEST_NEIGHBOURHOOD]
    return [str(network) for network in ipaddress.collapse_addresses(near) if not network.is_loopback]


def _dotted(word: str) -> str:
    return str(ipaddress.IPv4Address(int(word, 16).to_bytes(4, sys.byteorder)))


def _is_ipv4(text: str) -> bool:
    try:
        return bool(ipaddress.IPv4Address(text))
    except ValueError:
        return False


def main(*lines: str) -> None:
    facts = {"resolvers": resolvers(), "neighbours": neighbours()}
    defined = [f"define {name} = {{ {', '.join({_NOTHING, *found})} }}" for name, found in facts.items()]
    script = "\n".join([*defined, *lines, ""])
    loaded = subprocess.run(["/usr/sbin/nft", "--file", "-"], input=script, capture_output=True, text=True)
    if loaded.returncode < 0:
        sys.exit("nft was killed.")
    if loaded.returncode > 0:
        print(loaded.stderr.strip()[:500] or "nft failed.")


main(*sys.argv[1:])
