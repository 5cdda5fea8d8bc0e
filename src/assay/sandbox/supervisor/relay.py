"""Forwards connections from a job's network namespace to the allowed ports of the host's loopback."""

import selectors
import socket
import threading
from collections.abc import Sequence
from contextlib import suppress

# Runs inside the namespace: listens on each port, sends the sockets out, and execs the job's command.
_BOOTSTRAP = """
import _signal, _socket, posix, sys
channel = _socket.socket(fileno=int(sys.argv[1]))
for port in sys.argv[2].split(","):
    listener = _socket.socket()
    listener.bind(("127.0.0.1", int(port)))
    listener.listen()
    rights = listener.fileno().to_bytes(4, sys.byteorder)
    channel.sendmsg([b"."], [(_socket.SOL_SOCKET, _socket.SCM_RIGHTS, rights)])
channel.close()
_signal.signal(_signal.SIGPIPE, _signal.SIG_DFL)
posix.execv(sys.argv[3], sys.argv[3:])
"""


class Relay:
    def __init__(self, ports: Sequence[int]) -> None:
        self._ports = ports
        self._outer, self._inner = socket.socketpair()
        self._stop, self._stopped = socket.socketpair()
        self._acceptor = threading.Thread(target=self._accept_connections)
        self._forwarders: dict[threading.Thread, tuple[socket.socket, socket.socket]] = {}

    def build_bootstrap_arguments(self) -> list[str]:
        """Return the arguments for Python that precede the job's command."""
        self._inner.set_inheritable(True)
        return ["-I", "-S", "-c", _BOOTSTRAP, str(self._inner.fileno()), ",".join(map(str, self._ports))]

    def start(self, channel: socket.socket | None = None) -> None:
        """`channel` delivers the listening sockets of a job that cannot inherit a descriptor."""
        self._inner.close()
        if channel is not None:
            self._outer.close()
            self._outer = channel
        self._acceptor.start()

    def stop(self) -> None:
        self._stop.close()
        self._acceptor.join()
        for thread, sockets in self._forwarders.items():
            for connection in sockets:
                with suppress(OSError):
                    connection.shutdown(socket.SHUT_RDWR)
            thread.join()

    def _accept_connections(self) -> None:
        with self._outer, self._stopped, selectors.DefaultSelector() as selector:
            listeners = []
            for port in self._ports:
                for descriptor in socket.recv_fds(self._outer, 1, 1)[1]:
                    listeners.append(socket.socket(fileno=descriptor))
                    selector.register(listeners[-1], selectors.EVENT_READ, (listeners[-1], port))
            selector.register(self._stopped, selectors.EVENT_READ)
            while (ready := selector.select()[0][0].data) is not None:
                with suppress(OSError):
                    self._forward_connection(*ready)
            for listener in listeners:
                listener.close()

    def _forward_connection(self, listener: socket.socket, port: int) -> None:
        inside, outside = listener.accept()[0], socket.socket()
        outside.connect(("127.0.0.1", port))
        self._forwarders = {
            thread: sockets for thread, sockets in self._forwarders.items() if thread.is_alive()
        }
        for sockets in ((inside, outside), (outside, inside)):
            sockets[0].setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            thread = threading.Thread(target=_forward_bytes, args=sockets)
            self._forwarders[thread] = sockets
            thread.start()


def _forward_bytes(source: socket.socket, target: socket.socket) -> None:
    with suppress(OSError):
        while data := source.recv(1 << 16):
            target.sendall(data)
    with suppress(OSError):
        target.shutdown(socket.SHUT_WR)
