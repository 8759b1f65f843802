"""A server for previews to reach. Arguments: the address and the port."""

import base64
import hashlib
import json
import os
import socket
import sys
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

HEADERS = [
    ("Set-Cookie", "own=1; Domain=example.com; Path=/"),
    ("Set-Cookie", "berth-planted=1"),
    ("Clear-Site-Data", '"cookies"'),
    ("Content-Security-Policy", "default-src *"),
    ("Access-Control-Allow-Origin", "*"),
    ("Cache-Control", "public, max-age=31536000"),
    ("CDN-Cache-Control", "max-age=31536000"),
]


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def do_GET(self) -> None:
        if self.path == "/silent":
            open("/tmp/waiting", "w").close()
            self.rfile.read()
            return os.remove("/tmp/waiting")
        if self.path == "/dies":
            self.close_connection = True
            self.wfile.write(b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n4\r\nhalf\r\n")
            return
        if self.headers["Upgrade"]:
            return self.echo_frames()
        self.send_response(302 if self.path == "/moved" else 200)
        self.send_header("Location", f"http://{self.headers['Host']}/new")
        self.send_header("Connection", "close")
        for header in HEADERS:
            self.send_header(*header)
        self.end_headers()
        if self.path == "/slow":
            self.wfile.write(b"first")
            while not os.path.exists("/tmp/go"):
                time.sleep(0.02)
        body = self.rfile.read(int(self.headers["Content-Length"] or 0))
        seen = {name.lower(): value for name, value in self.headers.items()}
        self.wfile.write(body or json.dumps({"path": self.path, "headers": seen}).encode())

    do_POST = do_GET

    def echo_frames(self) -> None:
        key = self.headers["Sec-WebSocket-Key"] + "258EAFA5-E914-47DA-95CA-C5AB0DC85B11"
        self.send_response(101)
        self.send_header("Connection", "Upgrade")
        self.send_header("Upgrade", "websocket")
        self.send_header("Sec-WebSocket-Accept", base64.b64encode(hashlib.sha1(key.encode()).digest()).decode())
        self.end_headers()
        while head := self.rfile.read(6):
            text = bytes(byte ^ head[2 + at % 4] for at, byte in enumerate(self.rfile.read(head[1] & 127)))
            self.wfile.write(bytes([head[0], len(text)]) + text.upper())


class Server(ThreadingHTTPServer):
    address_family = socket.AF_INET6 if ":" in sys.argv[1] else socket.AF_INET
    request_queue_size = 128


Server((sys.argv[1], int(sys.argv[2])), Handler).serve_forever()
