"""A name server that knows only IPv4 addresses."""

import socket
import socketserver
import struct

_HEADER = struct.Struct("!2sHHHHH")
_ANSWER, _NO_SUCH_NAME, _TYPE_A = 0x8580, 3, 1
# The root's SOA, valid for a second. Without one, eventlet remembers for ever that a name was missing.
_AUTHORITY = struct.pack("!xHHIH2x5I", 6, 1, 1, 22, 1, 1, 1, 1, 1)


def resolv_conf(server, *domains):
    return (
        f"nameserver {server}\nsearch {' '.join(domains)} svc.cluster.local cluster.local\noptions ndots:5\n"
    )


class NameServer(socketserver.UDPServer):
    def __init__(self, address, lookup):
        super().__init__((address, 53), None)
        self._lookup = lookup

    def finish_request(self, request, client_address):
        self.socket.sendto(self._answer(request[0]), client_address)

    def _answer(self, query):
        labels, at = [], _HEADER.size
        while length := query[at]:
            labels.append(query[at + 1 : at + 1 + length].decode().lower())
            at += 1 + length
        (kind,) = struct.unpack_from("!H", query, at + 1)
        known = self._lookup(".".join(labels))
        addresses = known if known and kind == _TYPE_A else []
        flags = _ANSWER | (0 if known else _NO_SUCH_NAME)
        header = _HEADER.pack(query[:2], flags, 1, len(addresses), not addresses, 0)
        # 0xC00C points back at the name in the question.
        records = (struct.pack("!HHHIH4s", 0xC00C, _TYPE_A, 1, 0, 4, socket.inet_aton(a)) for a in addresses)
        return header + query[_HEADER.size : at + 5] + (b"".join(records) or _AUTHORITY)
