"""A loopback proxy that breaks a connection at a chosen moment."""

import select
import socket
import socketserver
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass


@dataclass
class Cut:
    """Ends the first connection on which the client sends `marker`."""

    marker: bytes
    # The server gets that message, and only its reply is lost.
    delivered: bool = False
    # Later connections are closed at once.
    stays_down: bool = False
    # This many messages with the marker pass first.
    passes: int = 0
    # Runs just before the connection ends.
    action: Callable[[], object] | None = None
    happened: bool = False


def _relay(client: socket.socket, server: socket.socket, cut: Cut) -> None:
    recent = b""
    while True:
        for sender in select.select([client, server], [], [])[0]:
            data = sender.recv(1 << 16)
            if not data:
                return
            if sender is server:
                client.sendall(data)
                continue
            recent = recent[-len(cut.marker) :] + data
            if cut.marker in recent and cut.passes > 0:
                cut.passes -= 1
                recent = b""
            elif cut.marker in recent and not cut.happened:
                cut.happened = True
                if cut.delivered:
                    server.sendall(data)
                    # Not every message gets a reply.
                    select.select([server], [], [], 0.1)
                if cut.action is not None:
                    cut.action()
                return
            server.sendall(data)


@contextmanager
def cutting_proxy(server_port: int, cut: Cut) -> Iterator[int]:
    """Yields the port to connect to."""

    class Handler(socketserver.BaseRequestHandler):
        def handle(self) -> None:
            if cut.happened and cut.stays_down:
                return
            with suppress(OSError), socket.create_connection(("127.0.0.1", server_port)) as server:
                _relay(self.request, server, cut)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Handler) as proxy:
        threading.Thread(target=proxy.serve_forever, args=[0.02]).start()
        try:
            yield proxy.server_address[1]
        finally:
            proxy.shutdown()
