"""Waits for the other ranks on Paddle's behalf. No tensor passes through here.

Paddle's own waits cannot be set. Joining holds the GIL for 15 minutes, and aborts if the port is
taken. A collective on the CPU gives up after 30 seconds, which a rank that is saving or evaluating
easily takes. So the ranks first meet over plain sockets, and enter Paddle when all are there.
"""

from __future__ import annotations

import socket
import time
from contextlib import suppress

from compat._contract.distributed import Layout

_GREETING = b"compat"
_RETRY_SECONDS = 0.05


class Rendezvous:
    """Rank 0 holds a connection to each other rank."""

    def __init__(self, layout: Layout, timeout: float) -> None:
        self.timeout, self._is_root = timeout, layout.rank == 0
        self._peers: dict[int, socket.socket] = {}
        deadline = time.monotonic() + timeout
        try:
            (self._accept_all if self._is_root else self._connect)(layout, deadline)
        except BaseException:
            self.close()
            raise
        for peer in self._peers.values():
            peer.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.wait()
        if not self._is_root:  # Paddle's store is taking the port. A refused call costs 3 seconds.
            time.sleep(4 * _RETRY_SECONDS)

    def _accept_all(self, layout: Layout, deadline: float) -> None:
        try:
            server = socket.create_server(("", layout.port), backlog=layout.size)
        except OSError as error:
            raise RuntimeError(
                f"rank 0 cannot listen on the port {layout.port}: {error.strerror}. "
                "Choose another MASTER_PORT."
            ) from None
        with server:
            while absent := [rank for rank in range(1, layout.size) if rank not in self._peers]:
                if time.monotonic() > deadline:
                    raise RuntimeError(f"the ranks {absent} did not join in {self.timeout:g} s")
                server.settimeout(_left(deadline))
                with suppress(OSError):
                    self._admit(server.accept()[0], absent)

    def _admit(self, peer: socket.socket, absent: list[int]) -> None:
        """Keep a connection if it is from one of the ranks, and not from some other program."""
        with peer:
            peer.settimeout(min(self.timeout, 5))
            greeting = peer.recv(len(_GREETING) + 4)
            rank = int.from_bytes(greeting[len(_GREETING) :], "little")
            if greeting.startswith(_GREETING) and rank in absent:
                self._peers[rank] = peer.dup()

    def _connect(self, layout: Layout, deadline: float) -> None:
        while not self._peers:
            try:
                peer = socket.create_connection((layout.host, layout.port), _left(deadline))
            except OSError as error:
                if time.monotonic() > deadline:
                    raise RuntimeError(
                        f"rank 0 was not at {layout.host}:{layout.port} in {self.timeout:g} s: "
                        f"{error}"
                    ) from None
                time.sleep(_RETRY_SECONDS)
            else:
                self._peers[0] = peer
                peer.sendall(_GREETING + layout.rank.to_bytes(4, "little"))

    def wait(self) -> None:
        """Return when every rank has called this. A failure on one rank is a failure on all."""
        if not self._peers:
            raise RuntimeError("an earlier wait failed, and the group is broken")
        deadline = time.monotonic() + self.timeout
        try:
            for sends in (not self._is_root, self._is_root):
                for rank, peer in self._peers.items():
                    self._signal(rank, peer, sends, deadline)
        except BaseException:
            self.close()
            raise

    def _signal(self, rank: int, peer: socket.socket, sends: bool, deadline: float) -> None:
        try:
            peer.settimeout(_left(deadline))
            if peer.send(b".") if sends else peer.recv(1):
                return
        except TimeoutError:
            raise RuntimeError(f"rank {rank} gave no sign in {self.timeout:g} s") from None
        except OSError:
            pass
        raise RuntimeError(f"rank {rank} has ended or given up")

    def close(self) -> None:
        for peer in self._peers.values():
            with peer, suppress(OSError):
                peer.shutdown(socket.SHUT_RDWR)  # also for forked workers that hold a copy
        self._peers = {}


def _left(deadline: float) -> float:
    return max(deadline - time.monotonic(), 0.001)
