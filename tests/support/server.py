"""A real HTTP server on loopback, whose every byte a test controls."""

import json
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Call(BaseHTTPRequestHandler):
    """One request, with the means to answer it."""

    protocol_version = "HTTP/1.1"

    def do_POST(self):
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.arrived = time.monotonic()
        self.close_connection = True
        self.server.requests.append(self)
        with suppress(OSError):
            answer = self.server.answer
            body = answer(self) if callable(answer) else answer
            if body is not None:
                self.reply(body)

    do_GET = do_HEAD = do_PUT = do_POST

    @property
    def json(self):
        return json.loads(self.body)

    def begin(self, status=200, content_type="text/event-stream", **headers):
        self.send_response(status)
        for name, value in {
            "Content-Type": content_type,
            "Transfer-Encoding": "chunked",
            "Connection": "close",
            **headers,
        }.items():
            self.send_header(name.replace("_", "-"), value)
        self.end_headers()

    def send(self, chunk):
        self.wfile.write(b"%x\r\n%s\r\n" % (len(chunk), chunk))

    def reply(self, body, status=200, content_type="text/event-stream", **headers):
        """`body` is bytes, a list of chunks, or a dict for JSON."""
        if isinstance(body, dict):
            body, content_type = json.dumps(body).encode(), "application/json"
        self.begin(status, content_type, **headers)
        for chunk in filter(None, body if isinstance(body, list) else [body]):
            self.send(chunk)
        self.send(b"")

    def wait(self, seconds=30):
        """Sleeps, but not past the end of the test. True when that has come."""
        return self.server.closing.wait(seconds)

    def log_message(self, *_):
        pass


class Server(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self, answer, tls=None):
        super().__init__(("127.0.0.1", 0), Call)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.answer, self.requests, self.closing = answer, [], threading.Event()
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()


def closed_url():
    """An address on which a server of ours has just stopped listening."""
    with Server(b"") as server:
        return server.url
