"""A loopback proxy that breaks a connection at a chosen moment."""

import select
import socket
import socketserver
import threading
from collections.abc import Iterator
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
            if cut.marker in recent and not cut.happened:
                cut.happened = True
                if cut.delivered:
                    server.sendall(data)
                    server.recv(1 << 16)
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
