"""Serves /srv by smart HTTP behind a token, and by SSH, on the address in its first argument."""

import base64
import hashlib
import json
import os
import socketserver
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

ADDRESS, TOKEN_HASH = sys.argv[1:]


class Git(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        login = self.headers.get("Authorization", "")
        with open(f"/tmp/requests-{self.server.server_address[1]}", "a") as log:
            print("signed" if login else "anonymous", file=log)
        password = login[6:].encode()
        if login.startswith("Basic "):
            password = base64.b64decode(password).partition(b":")[2]
        allowed = hashlib.sha256(password).hexdigest() == TOKEN_HASH
        path, _, query = self.path.partition("?")
        if self.server is main and (path.startswith("/moved/") or (allowed and path.startswith("/later/"))):
            return self.answer(302, f"Location: http://{ADDRESS}:{other.server_port}{self.path[6:]}\r\n\r\n".encode())
        if path == "/page":
            return self.answer(200, b"Content-Type: text/plain\r\n\r\n" + Path("/srv/page").read_bytes())
        if not allowed:
            return self.answer(401, b'WWW-Authenticate: Basic realm="git"\r\n\r\n')
        env = {
            "PATH": os.environ["PATH"], "GIT_PROJECT_ROOT": "/srv", "GIT_HTTP_EXPORT_ALL": "1", "REMOTE_USER": "u",
            "REQUEST_METHOD": self.command, "PATH_INFO": path, "QUERY_STRING": query,
            "CONTENT_TYPE": self.headers.get("Content-Type", ""),
            "HTTP_CONTENT_ENCODING": self.headers.get("Content-Encoding", ""),
            "GIT_PROTOCOL": self.headers.get("Git-Protocol", ""),
        }
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        reply = subprocess.run(["git", "http-backend"], env=env, input=body, capture_output=True).stdout
        self.answer(int(reply[8:11]) if reply.startswith(b"Status:") else 200, reply)

    do_POST = do_GET

    def answer(self, status: int, rest: bytes) -> None:
        self.wfile.write(f"HTTP/1.0 {status} -\r\n".encode() + rest)


class Ssh(socketserver.BaseRequestHandler):
    def handle(self) -> None:
        options = ["-o", "AuthorizedKeysFile=/srv/key.pub", "-o", "StrictModes=no", "-h", "/srv/host"]
        subprocess.run(["/usr/sbin/sshd", "-i", *options], stdin=self.request, stdout=self.request)


os.makedirs("/run/sshd", exist_ok=True)
main, other = ThreadingHTTPServer((ADDRESS, 0), Git), ThreadingHTTPServer((ADDRESS, 0), Git)
ssh = socketserver.ThreadingTCPServer((ADDRESS, 0), Ssh)
for server in (main, other, ssh):
    threading.Thread(target=server.serve_forever).start()
print(json.dumps([server.server_address[1] for server in (main, other, ssh)]), flush=True)
