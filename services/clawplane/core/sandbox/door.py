"""The first program in a sandbox: `door.py SOCKET HOST PORT PROGRAM ARGUMENTS...`.

A sandbox has a network of its own, with only loopback. This makes sockets in it and hands them out
over the inherited SOCKET: first a listener at HOST and PORT, and then a connection to each port
that it is asked for. So no folder is shared for them. It has only the standard library.
"""

import os
import socket
import subprocess
import sys
import threading


def main(descriptor: str, host: str, port: str, *command: str) -> int:
    outside = socket.socket(fileno=int(descriptor))
    with socket.create_server((host, int(port))) as listener:
        socket.send_fds(outside, [b"."], [listener.fileno()])
    threading.Thread(target=_connect_when_asked, args=(outside,), daemon=True).start()
    try:
        status = subprocess.call(command)
    except OSError as error:
        print(f"{command[0]}: {error.strerror}", file=sys.stderr, flush=True)
        return 127
    return 128 - status if status < 0 else status


def _connect_when_asked(outside: socket.socket) -> None:
    while port := outside.recv(8):
        with socket.socket() as connection:
            refused = connection.connect_ex(("127.0.0.1", int(port)))
            socket.send_fds(outside, [b"."], [] if refused else [connection.fileno()])
    os._exit(1)  # whoever started the sandbox is gone


if __name__ == "__main__":
    os._exit(main(*sys.argv[1:]))
