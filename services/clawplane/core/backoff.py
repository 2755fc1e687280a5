"""Delays between attempts."""

import random
from collections.abc import Iterator


def backoff(first: float, longest: float) -> Iterator[float]:
    """Grows by 1.7 each time. Jitter keeps clients that failed together from returning together."""
    delay = first
    while True:
        yield delay * random.uniform(0.7, 1.0)
        delay = min(delay * 1.7, longest)
