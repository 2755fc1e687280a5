class Refusal(Exception):
    """A gateway's error response."""

    def __init__(self, message, kind="INVALID_REQUEST", retry_after_ms=None, **details):
        self.error = {"code": kind, "message": message} | ({"details": details} if details else {})
        if retry_after_ms:
            self.error |= {"retryable": True, "retryAfterMs": retry_after_ms}
