"""Times a model's first token, from inside a sandbox or outside: `first_token.py URL STREAMS`."""

import asyncio
import json
import statistics
import sys
import time
from urllib.parse import urlsplit

URL, STREAMS = urlsplit(sys.argv[1]), int(sys.argv[2])


async def call(streams, words):
    """The prompt is as long as OpenClaw's. Returns the milliseconds, and the words that came."""
    messages = [{"role": "system", "content": "word " * 5000}, {"role": "user", "content": words}]
    body = json.dumps({"model": "echo", "stream": True, "messages": messages})
    head = f"POST {URL.path}/chat/completions HTTP/1.1\r\nHost: a\r\nContent-Length: {len(body)}"
    start = time.perf_counter()
    streams[1].write(f"{head}\r\n\r\n{body}".encode())
    await streams[0].readuntil(b"word")
    first = (time.perf_counter() - start) * 1000
    return first, 1 + (await streams[0].readuntil(b"\r\n0\r\n\r\n")).count(b"word")


async def main():
    opened = [await asyncio.open_connection(URL.hostname, URL.port) for _ in range(STREAMS)]
    alone = []
    for _ in range(200):
        alone.append((await call(opened[0], "2 1"))[0])
        await asyncio.sleep(0.005)
    start = time.perf_counter()
    together = await asyncio.gather(*(call(streams, f"100 {STREAMS}") for streams in opened))
    whole = sum(words == 100 for _, words in together)
    print(statistics.median(alone), whole, time.perf_counter() - start)


asyncio.run(main())
