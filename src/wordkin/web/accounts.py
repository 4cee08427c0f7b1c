"""Which account is at the other end of a connection. Every account on a computer can reach 127.0.0.1.

Linux says who owns a socket (see sock_diag(7)). /proc/net/tcp lists the same, but takes a hundred times as long, and
can skip a socket while others come and go.
"""

import os
import socket
import struct
import sys

Address = tuple[str, int]

_NETLINK_SOCK_DIAG, _SOCK_DIAG_BY_FAMILY, _IS_REQUEST = 4, 20, 1
_REQUEST = struct.Struct("=IHH8x BB2xi 36sIq")  # nlmsghdr, inet_diag_req_v2, inet_diag_sockid
_REPLY = struct.Struct("=4xH10x xB62x II")  # nlmsghdr's type; inet_diag_msg's state, uid and inode
_LISTENING = 10


def can_tell(listener: socket.socket) -> bool:
    """Under WSL the browser is a program of Windows, whose sockets Linux does not see."""
    if sys.platform != "linux" or "microsoft" in os.uname().release.lower():
        return False
    return _owner(listener.getsockname(), ("0.0.0.0", 0)) == os.geteuid()


def is_own(client: Address, server: Address) -> bool:
    """Whoever started this process, with sudo or without, and root, who can read its files anyway."""
    return sys.platform == "linux" and str(_owner(client, server)) in ("0", str(os.geteuid()), os.getenv("SUDO_UID"))


def _owner(near: Address, far: Address) -> int | None:
    """The account that holds the socket with these two ends, if any does."""
    if sys.platform != "linux":
        return None
    ends = struct.pack("!HH16s16s", near[1], far[1], socket.inet_aton(near[0]), socket.inet_aton(far[0]))
    header = _REQUEST.size, _SOCK_DIAG_BY_FAMILY, _IS_REQUEST
    try:
        with socket.socket(socket.AF_NETLINK, socket.SOCK_DGRAM, _NETLINK_SOCK_DIAG) as kernel:
            kernel.send(_REQUEST.pack(*header, socket.AF_INET, socket.IPPROTO_TCP, -1, ends, 0, -1))
            kind, state, account, inode = _REPLY.unpack_from(kernel.recv(4096, socket.MSG_DONTWAIT))
    except (OSError, struct.error):
        return None
    # A socket that was closed has no inode, and reads as root's. For one that is gone, a listener on its port answers.
    return int(account) if kind == _SOCK_DIAG_BY_FAMILY and inode and (state == _LISTENING) == (not far[1]) else None
