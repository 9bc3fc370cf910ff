"""What stands around l1face in a home, on loopback: a receiver for its webhook, and Debian's nginx."""

import json
import shutil
import socket
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any, Self

import pytest
from broker import eventually, free_port


class Receiver:
    """Keeps the posts that it answers with a 200. It answers with `status`, once `awake` is set."""

    def __init__(self) -> None:
        self.posts: list[dict[str, Any]] = []
        self.tries = 0
        self.status = 200
        self.awake = threading.Event()
        self.awake.set()
        self.port = free_port()
        self.address = f"http://127.0.0.1:{self.port}/hook/hunter2"

    def __enter__(self) -> Self:
        receiver = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self) -> None:
                body = self.rfile.read(int(self.headers["Content-Length"]))
                status = receiver.status
                receiver.tries += 1
                receiver.awake.wait()
                if status == 200 and self.headers["Content-Type"] == "application/json":
                    receiver.posts.append(json.loads(body))
                self.send_response(status)
                self.end_headers()

            def log_message(self, *_: object) -> None:
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", self.port), Handler)
        threading.Thread(target=self._server.serve_forever, daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self.awake.set()
        self._server.shutdown()
        self._server.server_close()


class Nginx:
    """Serves one `location` block."""

    @staticmethod
    def proxy(path: str, target: str) -> str:
        """With the usual header, which has no port."""
        return f"location {path} {{ proxy_pass {target}; proxy_set_header Host $host; }}"

    def __init__(self, folder: Path, location: str) -> None:
        self.program = shutil.which("nginx", path="/usr/sbin:/usr/bin") or pytest.skip(
            "needs nginx: ./run test installs it"
        )
        self.port, self.config = free_port(), folder / "nginx.conf"
        scratch = "".join(f"{it}_temp_path {folder};" for it in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
        self.config.write_text(f"""daemon off; master_process off; pid {folder}/nginx.pid; events {{}}
            http {{ access_log off; {scratch} server {{ listen 127.0.0.1:{self.port}; {location} }} }}""")

    def __enter__(self) -> Self:
        self.process = subprocess.Popen([self.program, "-e", "stderr", "-c", str(self.config)])
        eventually(self._listens)
        return self

    def __exit__(self, *_: object) -> None:
        self.process.kill()
        self.process.wait()

    def _listens(self) -> bool:
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0
