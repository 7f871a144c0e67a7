"""A stand-in for MapR-DB's Data Access Gateway: its REST API, and gRPC's Delete call."""

import base64
import json
import re
import socketserver
import threading
from contextlib import contextmanager
from datetime import date, datetime, time
from decimal import Decimal

from h2.config import H2Configuration
from h2.connection import H2Connection
from h2.events import DataReceived, RequestReceived, StreamEnded

from tests.services.stand_in import PASSWORD, Refusal, StandIn

TABLE = "/api/v2/table/(%2F[^/]+)"
LOGIN = base64.b64encode(f"etl:{PASSWORD}".encode()).decode()
PAGE = 700


def integer(bits):
    return lambda value: type(value) is int and -(2 ** (bits - 1)) <= value < 2 ** (bits - 1)


def text(pattern, parse):
    return lambda value: (
        type(value) is str and re.fullmatch(pattern, value) and parse(value) is not None
    )


CLOCK = r"\d\d:\d\d:\d\d(\.\d{1,3})?"
TAGS = {
    "$numberByte": integer(8),
    "$numberShort": integer(16),
    "$numberInt": integer(32),
    "$numberLong": integer(64),
    "$numberFloat": lambda value: type(value) in (int, float),
    "$decimal": text(r"-?[\d.]+", Decimal),
    "$dateDay": text(r"\d{4}-\d\d-\d\d", date.fromisoformat),
    "$time": text(CLOCK, time.fromisoformat),
    "$date": text(rf"\d{{4}}-\d\d-\d\dT{CLOCK}Z", datetime.fromisoformat),
    "$binary": text(r"[\w+/]*=*", base64.b64decode),
}


def check(value):
    if isinstance(value, dict) and any(name.startswith("$") for name in value):
        ((tag, inner), *others) = value.items()
        if others or tag not in TAGS or not TAGS[tag](inner):
            raise Refusal(400, "DecodingError", json.dumps(value))
    elif isinstance(value, dict | list):
        for member in value.values() if isinstance(value, dict) else value:
            check(member)


def key_of(identifier):
    """Sorts as the table does."""
    if isinstance(identifier, str) and identifier:
        return 0, identifier.encode()
    if isinstance(identifier, dict) and list(identifier) == ["$binary"]:
        return 1, base64.b64decode(identifier["$binary"])
    raise Refusal(400, "InvalidArgument", "an _id is text or bytes")


def fields_of(message):
    """Of a protocol buffer whose numbers and lengths are below 128."""
    fields = {}
    while message:
        size = message[1] if message[0] & 7 == 2 else 0
        fields[message[0] >> 3] = message[2 : 2 + size] if size else message[1]
        message = message[2 + size :]
    return fields


class MaprDb(StandIn):
    def __init__(self):
        super().__init__()
        self.tables = {}

    def url(self, settings="", scheme="maprdb+http"):
        return f"{scheme}://etl@127.0.0.1:{self.port}/apps/t?grpc_port={self.grpc_port}{settings}"

    def documents(self):
        return [document for _, document in sorted(self.tables["/apps/t"].items())]

    def values(self):
        return {document["_id"]: document.get("v") for document in self.documents()}

    def explain(self, refusal):
        return json.dumps({"error": refusal.code, "message": refusal.words}).encode()

    def routes(self):
        yield "POST /auth/v2/token", self.sign_in
        yield f"PUT {TABLE}", self.create
        yield f"DELETE {TABLE}", self.drop
        yield f"GET {TABLE}", self.find
        yield f"POST {TABLE}", self.put
        yield f"DELETE {TABLE}/document/([^/]+)", self.delete

    def sign_in(self, request):
        if request.headers["Authorization"] != f"Basic {LOGIN}":
            raise Refusal(401, "Unauthorized")
        return 200, {"token": self.new_token()}

    def table(self, request, path, exists=True):
        if request.headers.get("Authorization", "").removeprefix("Bearer ") not in self.tokens:
            raise Refusal(401, "Unauthorized")
        if (path in self.tables) != exists:
            raise Refusal(*((404, "TableNotFound") if exists else (409, "TableExists")))
        return self.tables.setdefault(path, {})

    def create(self, request, path):
        self.table(request, path, exists=False)
        return 201, b""

    def drop(self, request, path):
        self.table(request, path)
        del self.tables[path]
        return 200, b""

    def find(self, request, path):
        found = sorted(self.table(request, path).items())
        if "condition" in request.query:
            after = key_of(json.loads(request.query["condition"])["$gt"]["_id"])
            found = [pair for pair in found if pair[0] > after]
        page = [document for _, document in found[: min(PAGE, int(request.query["limit"]))]]
        if request.query.get("fields") == "_id":
            page = [{"_id": document["_id"]} for document in page]
        return 200, {"DocumentStream": page}

    def put(self, request, path):
        table = self.table(request, path)
        for document in request.json():
            check(document)
            if len(json.dumps(document)) > 33 << 20:
                raise Refusal(400, "RowTooLarge")
            table[key_of(document.get("_id"))] = document
        return 200, b""

    def delete(self, request, path, identifier):
        if self.table(request, path).pop(key_of(identifier), None) is None:
            raise Refusal(404, "DocumentNotFound")
        return 200, b""

    def delete_by_grpc(self, headers, frame):
        """Returns the reply's message."""
        assert headers[":path"] == "/com.mapr.data.db.MapRDbServer/Delete"
        assert (headers["content-type"], headers["te"]) == ("application/grpc", "trailers")
        assert headers["authorization"] == f"basic {LOGIN}"
        fields = fields_of(frame[5:])
        assert (frame, fields[2]) == (framed(frame[5:]), 1)
        found = self.tables[fields[1].decode()].pop(key_of(json.loads(fields[4])["_id"]), None)
        return b"\x0a\x00" if found else b"\x0a\x03\x08\x99\x02"


def framed(message):
    return b"\0" + len(message).to_bytes(4) + message


@contextmanager
def serving_grpc(gateway):
    class Handler(socketserver.BaseRequestHandler):
        def handle(self):
            peer = H2Connection(H2Configuration(client_side=False, header_encoding="ascii"))
            peer.initiate_connection()
            while received := self.request.recv(1 << 16):
                for event in peer.receive_data(received):
                    if isinstance(event, RequestReceived):
                        headers, frame = dict(event.headers), b""
                    elif isinstance(event, DataReceived):
                        frame += event.data
                    elif isinstance(event, StreamEnded):
                        peer.send_headers(
                            event.stream_id,
                            [(":status", "200"), ("content-type", "application/grpc")],
                        )
                        peer.send_data(
                            event.stream_id, framed(gateway.delete_by_grpc(headers, frame))
                        )
                        peer.send_headers(event.stream_id, [("grpc-status", "0")], end_stream=True)
                self.request.sendall(peer.data_to_send())

    with socketserver.TCPServer(("127.0.0.1", 0), Handler) as server:
        gateway.grpc_port = server.server_address[1]
        threading.Thread(target=server.serve_forever, args=[0.02]).start()
        try:
            yield gateway
        finally:
            server.shutdown()
