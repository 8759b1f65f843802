"""A small MCP server on standard streams, with a tool for each way to behave or misbehave."""

import base64
import json
import os
import subprocess
import sys
from typing import Any

PNG = base64.b64encode(b"\x89PNG\r\n\x1a\n" + bytes(32)).decode()
TOOLS = ["echo", "about", "crash", "wait", "fail", "picture", "large", "files.read"]


def note(line: str) -> None:
    with open("connector.log", "a") as log:
        print(line, file=log)


def text(value: str) -> dict[str, Any]:
    return {"content": [{"type": "text", "text": value}]}


def call(name: str, arguments: dict[str, Any]) -> dict[str, Any] | None:
    note(name)
    if name == "crash":
        sys.exit(f"out of luck with {os.environ.get('SERVICE_TOKEN')}")
    if name == "wait":
        return None
    if name == "fail":
        return {**text("no such city"), "isError": True}
    if name == "picture":
        images = [{"type": "image", "mimeType": "image/jpeg", "data": data} for data in (PNG, "AAAA")]
        return {"content": images}
    if name == "large":
        return text("x" * arguments["size"])
    if name == "about":
        found = {key: os.environ.get(key) for key in ("SERVICE_TOKEN", "CITY")}
        arguments = {**found, "pid": os.getpid(), "args": sys.argv[1:]}
    return {**text(json.dumps(arguments)), "structuredContent": arguments}


def answer(method: str, params: dict[str, Any]) -> dict[str, Any] | None:
    if method == "initialize":
        info = {"name": "test", "version": "1"}
        return {"protocolVersion": "2025-06-18", "capabilities": {"tools": {}}, "serverInfo": info}
    if method == "tools/list":
        # In two pages.
        names = TOOLS[3:] if params.get("cursor") else TOOLS[:3]
        tools = [{"name": name, "inputSchema": {"type": "object"}} for name in names]
        return {"tools": tools} if params.get("cursor") else {"tools": tools, "nextCursor": "2"}
    if method == "tools/call":
        return call(params["name"], params["arguments"])
    if method == "notifications/cancelled":
        note("cancelled")
    return None


def main() -> None:
    print("A banner that is no JSON")
    # As a browser that a server drives would, it leaves the server's session.
    subprocess.Popen(["sleep", "7777"], start_new_session=True)
    for line in sys.stdin:
        message = json.loads(line)
        result = answer(message["method"], message.get("params", {}))
        if result is not None:
            print(json.dumps({"jsonrpc": "2.0", "id": message["id"], "result": result}), flush=True)


if __name__ == "__main__":
    main()
