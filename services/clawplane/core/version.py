from functools import cache


@cache
def version() -> str:
    from importlib import metadata  # slow to import, and few commands need it

    return metadata.version("clawplane")
