"""Network cameras on the loopback address, which can be killed, restarted and silenced."""

import base64
import contextlib
import itertools
import re
import socket
import ssl
import struct
import subprocess
import threading
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import BinaryIO, Self

HOST = "127.0.0.1"


def ffmpeg_output(*arguments: object) -> bytes:
    command = ["ffmpeg", "-nostdin", "-v", "error", *map(str, arguments), "-"]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout


class Camera:
    """Sends `frames` in a loop at `rate` a second. Like a real one, it falls behind if its client does."""

    scheme = ""

    def __init__(self, frames: Sequence[bytes], rate: float, login: str | None = None) -> None:
        self.frames, self.rate, self.login = frames, rate, login
        self.port = 0
        self.connections = 0
        self.began = 0.0  # When the latest client's first frame was due, by time.monotonic().
        self._sockets: list[socket.socket] = []
        self._silenced: set[socket.socket] = set()
        self._tls: ssl.SSLContext | None = None
        self.requests: list[str] = []

    def secured(self, certificate: Path, name: str = f"IP:{HOST}") -> Self:
        """Makes it speak TLS, with a certificate for `name` that it signs itself and writes to that file."""
        key = certificate.with_suffix(".key")
        request = f"openssl req -x509 -newkey rsa:2048 -noenc -subj /CN=camera -addext subjectAltName={name}".split()
        subprocess.run([*request, "-out", certificate, "-keyout", key], check=True, capture_output=True)
        self._tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        self._tls.load_cert_chain(certificate, key)
        self.scheme += "s"
        return self

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.kill()

    def address(self, login: str | None = None) -> str:
        return f"{self.scheme}://{login + '@' if login else ''}{HOST}:{self.port}/video"

    def start(self) -> None:
        listener = socket.create_server((HOST, self.port))
        self.port = listener.getsockname()[1]
        self._sockets.append(listener)
        threading.Thread(target=self._accept, args=(listener,), daemon=True).start()

    def kill(self) -> None:
        while self._sockets:
            with self._sockets.pop(0) as each, contextlib.suppress(OSError):
                each.shutdown(socket.SHUT_RDWR)

    def go_silent(self) -> None:
        """The present connections stay open and get nothing more. New ones are served."""
        self._silenced.update(self._sockets)

    def _accept(self, listener: socket.socket) -> None:
        with contextlib.suppress(OSError):
            while True:
                client = listener.accept()[0]
                client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                self._sockets.append(client)
                self.connections += 1
                threading.Thread(target=self._serve_until_lost, args=(client,), daemon=True).start()

    def _serve_until_lost(self, client: socket.socket) -> None:
        with contextlib.suppress(OSError), contextlib.ExitStack() as stack:
            if self._tls:
                client = stack.enter_context(self._tls.wrap_socket(client.dup(), server_side=True))
            self._serve(client, stack.enter_context(client.makefile("rb")))

    def _serve(self, client: socket.socket, requests: BinaryIO) -> None:
        raise NotImplementedError

    def _read_request(self, requests: BinaryIO) -> str:
        request = "".join(itertools.takewhile(str.strip, map(bytes.decode, requests)))
        self.requests += filter(None, [request])
        return request

    def _admits(self, request: str) -> bool:
        return not self.login or f"Basic {base64.b64encode(self.login.encode()).decode()}" in request

    def _due_frames(self, client: socket.socket) -> Iterator[tuple[int, bytes]]:
        self.began = began = time.monotonic()
        for index, frame in enumerate(itertools.cycle(self.frames)):
            time.sleep(max(0, began + index / self.rate - time.monotonic()))
            if client in self._silenced:
                return
            yield index, frame


class MjpegCamera(Camera):
    scheme = "http"

    @staticmethod
    def encode(*ffmpeg_input: object) -> list[bytes]:
        stream = ffmpeg_output(*ffmpeg_input, "-pix_fmt", "yuvj422p", "-q:v", 5, "-f", "mjpeg")
        return re.findall(rb"\xff\xd8.*?\xff\xd9", stream, re.DOTALL)

    def _serve(self, client: socket.socket, requests: BinaryIO) -> None:
        if not self._admits(self._read_request(requests)):
            client.sendall(b'HTTP/1.0 401 Unauthorized\r\nWWW-Authenticate: Basic realm="camera"\r\n\r\n')
            return
        client.sendall(b"HTTP/1.0 200 OK\r\nContent-Type: multipart/x-mixed-replace; boundary=frame\r\n\r\n")
        for _, jpeg in self._due_frames(client):
            client.sendall(
                b"--frame\r\nContent-Type: image/jpeg\r\nContent-Length: %d\r\n\r\n%b\r\n" % (len(jpeg), jpeg)
            )


class RtspCamera(Camera):
    """H.264 in RTP (RFC 6184), interleaved with RTSP on one connection (RFC 2326)."""

    scheme = "rtsp"
    DESCRIPTION = (
        f"v=0\r\no=- 0 0 IN IP4 {HOST}\r\ns=camera\r\nt=0 0\r\nm=video 0 RTP/AVP 96\r\n"
        "a=rtpmap:96 H264/90000\r\na=fmtp:96 packetization-mode=1\r\na=control:track\r\n"
    )
    MAX_PAYLOAD = 1400

    @staticmethod
    def encode(*ffmpeg_input: object) -> list[bytes]:
        encoder = ("-c:v", "libx264", "-preset", "ultrafast", "-crf", 23, "-g", 30, "-x264-params", "aud=1")
        stream = ffmpeg_output(*ffmpeg_input, "-pix_fmt", "yuv420p", *encoder, "-f", "h264")
        return re.split(rb"\0\0\0\x01\x09.", stream, flags=re.DOTALL)[1:]

    def _serve(self, client: socket.socket, requests: BinaryIO) -> None:
        while request := self._read_request(requests):
            method, status, body = request.split()[0], "200 OK", ""
            headers = [*re.findall(r"CSeq: \d+", request), "Session: 1"]
            if not self._admits(request):
                status = "401 Unauthorized"
                headers.append('WWW-Authenticate: Basic realm="camera"')
            elif method == "DESCRIBE":
                body = self.DESCRIPTION
                headers += ["Content-Type: application/sdp", f"Content-Length: {len(body)}"]
            elif method == "SETUP":
                headers.append("Transport: " + self._set_up(request))
            client.sendall("\r\n".join([f"RTSP/1.0 {status}", *headers, "", body]).encode())
            if method == "PLAY":
                self._play(client)
                return

    def _set_up(self, request: str) -> str:
        return "RTP/AVP/TCP;unicast;interleaved=0-1"

    def _send(self, client: socket.socket, packets: Sequence[bytes]) -> None:
        client.sendall(b"".join(struct.pack("!cBH", b"$", 0, len(packet)) + packet for packet in packets))

    def _play(self, client: socket.socket) -> None:
        sequence = itertools.count()
        for index, frame in self._due_frames(client):
            payloads = list(self._payloads(frame))
            stamp = round(index / self.rate * 90000) % 2**32
            packets = []
            for number, payload in enumerate(payloads, 1):
                marker = 0x80 if number == len(payloads) else 0
                header = struct.pack("!BBHII", 0x80, marker | 96, next(sequence) % 2**16, stamp, 1)
                packets.append(header + payload)
            self._send(client, packets)

    def _payloads(self, frame: bytes) -> Iterator[bytes]:
        """Each NAL unit whole, or in fragments if it is long."""
        for unit in re.split(rb"\0?\0\0\x01", frame)[1:]:
            if len(unit) <= self.MAX_PAYLOAD:
                yield unit
                continue
            starts = range(1, len(unit), self.MAX_PAYLOAD)
            for start in starts:
                ends = (0x80 if start == starts[0] else 0) | (0x40 if start == starts[-1] else 0)
                yield bytes([unit[0] & 0xE0 | 28, ends | unit[0] & 0x1F]) + unit[start : start + self.MAX_PAYLOAD]


class UdpCamera(RtspCamera):
    """Answers every set-up with UDP, whatever was asked."""

    _client_port = 0

    def _set_up(self, request: str) -> str:
        asked = re.search(r"client_port=(\d+)", request)
        self._client_port = int(asked[1]) if asked else 0
        return f"RTP/AVP;unicast;client_port={self._client_port}-{self._client_port + 1}"

    def _send(self, client: socket.socket, packets: Sequence[bytes]) -> None:
        client.getpeername()  # Raises once the camera is killed.
        with socket.socket(type=socket.SOCK_DGRAM) as sender:
            for packet in packets:
                sender.sendto(packet, (HOST, self._client_port))


class RedirectingCamera(RtspCamera):
    """Sends every client on to `target`."""

    target = ""

    def _serve(self, client: socket.socket, requests: BinaryIO) -> None:
        while request := self._read_request(requests):
            sequence = re.findall(r"CSeq: \d+", request)[0]
            client.sendall(f"RTSP/1.0 302 Moved\r\n{sequence}\r\nLocation: {self.target}\r\n\r\n".encode())


class FileCamera(Camera):
    """Sends each of `frames` as it is, in one answer without a length."""

    scheme = "http"

    def _serve(self, client: socket.socket, requests: BinaryIO) -> None:
        self._read_request(requests)
        client.sendall(b"HTTP/1.0 200 OK\r\n\r\n")
        for _, piece in self._due_frames(client):
            client.sendall(piece)
