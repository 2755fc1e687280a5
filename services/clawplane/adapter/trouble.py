"""Why a runtime cannot be used, what to do about it, and how soon to try again. No I/O."""

import socket
import ssl

from clawplane.v1.status_pb2 import STATUS_ERROR, STATUS_RECONNECTING, Connection

_CODES = {"gateway_silent": "CONNECT_TIMEOUT", "gateway_closed": "CONNECT_CLOSED"}


class Trouble(Exception):
    """`pause` is the least wait before the next attempt, in seconds."""

    def __init__(self, reason: str, error: str, remedy: str, pause: float = 0) -> None:
        super().__init__(error)
        self.reason = reason
        self.error = error
        self.remedy = remedy
        self.pause = pause
        # As OpenClaw Studio names it. A refusal has the gateway's own.
        self.code = _CODES.get(reason, "CONNECT_FAILED")

    def to_connection(self, was_up: bool) -> Connection:
        status = STATUS_RECONNECTING if was_up else STATUS_ERROR
        return Connection(status=status, reason=self.reason, error=self.error, remedy=self.remedy)


def from_network(error: BaseException, url: str, start: str, check_url: str) -> Trouble:
    """`start` and `check_url` say how to do so for this kind of runtime."""
    match error:
        case ConnectionRefusedError():
            remedy = f"{start}, or correct the profile's URL."
            return Trouble("connection_refused", f"Nothing is listening at {url}.", remedy)
        case socket.gaierror():
            return Trouble("host_not_found", f"The host of {url} has no address.", check_url)
        case ssl.SSLError():
            cause = getattr(error, "verify_message", None) or error.reason
            remedy = f"{check_url} For a private certificate, set SSL_CERT_FILE."
            return Trouble("tls_failed", f"TLS with {url} failed: {cause}.", remedy, pause=5)
    remedy = "Check that it is running, and the network between here and there."
    return Trouble("unreachable", f"Cannot reach {url}: {str(error).rstrip('.')}.", remedy)
