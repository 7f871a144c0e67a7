"""What the loopback stand-ins for web services share: HTTP, sessions and faults."""

import json
import re
import secrets
import threading
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, unquote, urlsplit

PASSWORD = 'ses<a>me & "co"'


class Refusal(Exception):
    def __init__(self, status, code, words="", headers=None):
        self.status, self.code, self.words, self.headers = status, code, words, headers or {}


@dataclass
class Request:
    method: str
    path: str
    query: dict
    headers: object
    body: bytes

    def json(self):
        def refuse(word):
            raise Refusal(400, "BadJson", word)

        if self.headers["Content-Type"] != "application/json":
            raise Refusal(415, "BadMediaType")
        return json.loads(self.body, parse_constant=refuse)


@dataclass
class Fault:
    """Befalls requests whose "METHOD path" matches `pattern`."""

    pattern: str
    #: A status, "expire", "stall" or "drop".
    what: object
    #: The request is carried out first.
    after: bool = False
    times: int = 1
    passes: int = 0
    headers: dict = field(default_factory=dict)
    action: object = None


class StandIn:
    """A subclass has `routes`, a pattern and a method each, and `explain` for refusals."""

    def __init__(self):
        self.requests = []
        self.faults = []
        self.tokens = set()
        self.ended = threading.Event()
        self.lock = threading.Lock()

    def inject(self, *arguments, **keywords):
        self.faults.append(Fault(*arguments, **keywords))

    def seen(self, pattern):
        return [r for r in self.requests if re.search(pattern, f"{r.method} {r.path}")]

    def new_token(self):
        self.tokens.add(token := secrets.token_hex())
        return token

    def answer(self, request):
        """Returns the status, the body and the headers, or None for no reply."""
        line = f"{request.method} {request.path}"
        with self.lock:
            self.requests.append(request)
            fault = self._fault_for(line)
            if fault and fault.what == "expire":
                self.tokens.clear()
                fault = None
            if not fault or fault.after:
                reply = self._route(line, request)
        if not fault:
            return reply
        if fault.action:
            fault.action()
        if fault.what == "stall":
            self.ended.wait()
        return None if fault.what in ("stall", "drop") else (fault.what, b"trouble", fault.headers)

    def _fault_for(self, line):
        for fault in self.faults:
            if fault.times > 0 and re.search(fault.pattern, line):
                fault.passes -= 1
                if fault.passes < 0:
                    fault.times -= 1
                    return fault
        return None

    def _route(self, line, request):
        try:
            for pattern, handle in self.routes():
                if match := re.fullmatch(pattern, line):
                    status, body = handle(request, *map(unquote, match.groups()))
                    return (
                        status,
                        body if isinstance(body, bytes) else json.dumps(body).encode(),
                        {},
                    )
            raise Refusal(404, "NoSuchRoute", line)
        except Refusal as refusal:
            return refusal.status, self.explain(refusal), refusal.headers


@contextmanager
def serving(service, tls=None):
    """Sets the service's `port`."""

    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        disable_nagle_algorithm = True

        def serve(self):
            url = urlsplit(self.path)
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            query = dict(parse_qsl(url.query, keep_blank_values=True))
            reply = service.answer(Request(self.command, url.path, query, self.headers, body))
            self.close_connection = reply is None
            if reply:
                self.send_response(reply[0])
                for header in (reply[2] | {"Content-Length": len(reply[1])}).items():
                    self.send_header(*header)
                with suppress(OSError):
                    self.end_headers()
                    self.wfile.write(reply[1])

        do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = serve

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        service.port = server.server_address[1]
        threading.Thread(target=server.serve_forever, args=[0.02]).start()
        try:
            yield service
        finally:
            service.ended.set()
            server.shutdown()
