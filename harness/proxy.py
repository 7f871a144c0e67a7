"""Loopback proxies that break a connection at a chosen moment, or delay it."""

import queue
import select
import socket
import socketserver
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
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


def _delay(sender: socket.socket, receiver: socket.socket, seconds: float) -> None:
    """Passes on one direction, with up to 256 reads in flight."""
    in_flight: queue.Queue[tuple[float, bytes]] = queue.Queue(256)

    def deliver() -> None:
        while (item := in_flight.get())[1]:
            time.sleep(max(0, item[0] - time.monotonic()))
            with suppress(OSError):
                receiver.sendall(item[1])
        with suppress(OSError):
            receiver.shutdown(socket.SHUT_WR)

    receiver.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    courier = threading.Thread(target=deliver)
    courier.start()
    with suppress(OSError):
        while data := sender.recv(1 << 18):
            in_flight.put((time.monotonic() + seconds, data))
    in_flight.put((0, b""))
    courier.join()


@contextmanager
def _serving(handle: Callable[[socket.socket], None]) -> Iterator[int]:
    class Handler(socketserver.BaseRequestHandler):
        def handle(self) -> None:
            handle(self.request)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Handler) as proxy:
        threading.Thread(target=proxy.serve_forever, args=[0.02]).start()
        try:
            yield proxy.server_address[1]
        finally:
            proxy.shutdown()


def cutting_proxy(server_port: int, cut: Cut) -> AbstractContextManager[int]:
    """Yields the port to connect to."""

    def handle(client: socket.socket) -> None:
        if cut.happened and cut.stays_down:
            return
        with suppress(OSError), socket.create_connection(("127.0.0.1", server_port)) as server:
            _relay(client, server, cut)

    return _serving(handle)


def delaying_proxy(server_port: int, round_trip_seconds: float) -> AbstractContextManager[int]:
    """Yields the port to connect to."""

    def handle(client: socket.socket) -> None:
        # TCP's own handshake.
        time.sleep(round_trip_seconds)
        with socket.create_connection(("127.0.0.1", server_port)) as server:
            back = threading.Thread(target=_delay, args=[server, client, round_trip_seconds / 2])
            back.start()
            _delay(client, server, round_trip_seconds / 2)
            back.join()

    return _serving(handle)
