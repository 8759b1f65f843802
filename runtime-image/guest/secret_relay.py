"""Signs gh's requests, since gh can be told to print its environment or to upload any file."""

import http.client
import shutil
import signal
import socketserver
import tempfile
import threading
from collections.abc import Iterator
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from urllib.parse import urlsplit

_NOT_PASSED_ON = {"authorization", "connection", "host", "keep-alive", "transfer-encoding", "expect"}
_PIECE_BYTES = 64 * 1024


def start(hostname: str, origin: str, token: str) -> dict[str, str]:
    """Gives the environment in which gh sends everything here, as plain HTTP over a socket."""
    signed = {hostname: origin}
    if hostname == "github.com" or hostname.endswith(".ghe.com"):
        signed |= {f"{part}.{hostname}": f"https://{part}.{hostname}" for part in ("api", "uploads")}

    class Relay(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            host = self.headers["Host"].lower()
            try:
                # A download is redirected to another host, which gets the request without the token.
                _forward(self, signed.get(host, f"https://{host}"), token if host in signed else None)
            except (OSError, http.client.HTTPException) as error:
                self.send_error(502, f"{host} did not answer ({type(error).__name__})")

        do_HEAD = do_POST = do_PUT = do_PATCH = do_DELETE = do_GET

        def log_message(self, *_: object) -> None:
            pass

    signal.signal(signal.SIGPIPE, signal.SIG_IGN)
    folder = Path(tempfile.mkdtemp())
    server = socketserver.ThreadingUnixStreamServer(str(folder / "relay"), Relay)
    server.daemon_threads = True
    threading.Thread(target=server.serve_forever, daemon=True).start()
    (folder / "config.yml").write_text(f'version: "1"\nhttp_unix_socket: {folder}/relay\n')
    return {
        "GH_CONFIG_DIR": str(folder),
        "GH_TOKEN": "held-by-berth",
        "GH_ENTERPRISE_TOKEN": "held-by-berth",
        "GH_PROMPT_DISABLED": "1",
        "GH_NO_UPDATE_NOTIFIER": "1",
    }


def _forward(request: BaseHTTPRequestHandler, origin: str, token: str | None) -> None:
    target = urlsplit(origin)
    connect = http.client.HTTPSConnection if target.scheme == "https" else http.client.HTTPConnection
    headers = {name: value for name, value in request.headers.items() if name.lower() not in _NOT_PASSED_ON}
    if token:
        headers["Authorization"] = f"token {token}"
    has_body = "Content-Length" in request.headers or "Transfer-Encoding" in request.headers
    connection = connect(target.netloc)
    try:
        connection.request(request.command, request.path, _body(request) if has_body else None, headers)
        response = connection.getresponse()
        request.send_response_only(response.status, response.reason)
        for name, value in response.getheaders():
            if name.lower() not in _NOT_PASSED_ON:
                request.send_header(name, value)
        request.end_headers()
        shutil.copyfileobj(response, request.wfile)
    finally:
        connection.close()


def _body(request: BaseHTTPRequestHandler) -> Iterator[bytes]:
    def exactly(count: int) -> Iterator[bytes]:
        while count and (piece := request.rfile.read(min(count, _PIECE_BYTES))):
            count -= len(piece)
            yield piece

    if "Content-Length" in request.headers:
        yield from exactly(int(request.headers["Content-Length"]))
        return
    while size := int(request.rfile.readline(), 16):
        yield from exactly(size)
        request.rfile.readline()
