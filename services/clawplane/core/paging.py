"""Page tokens. Each is the key of the last item of the page before."""

from clawplane.core.errors import InvalidArgument

LAST_ID = 2**63 - 1


def read_token(token: str, default: int) -> int:
    if not token:
        return default
    if token.isascii() and token.isdigit() and int(token) <= LAST_ID:
        return int(token)
    raise InvalidArgument("pageToken must be a nextPageToken from this list.", field="pageToken")


def write_token(key: int | None) -> str | None:
    return None if key is None else str(key)
