"""What each process measures of itself."""

import asyncio

from prometheus_client import Counter, Gauge, Histogram, disable_created_metrics

disable_created_metrics()  # type: ignore[no-untyped-call]

_SECONDS = (0.001, 0.0025, 0.01, 0.025, 0.1, 0.25, 1, 5, 30)

RPC_SECONDS = Histogram(
    "clawplane_rpc_seconds",
    "Calls that a service has answered.",
    ["service", "rpc"],
    buckets=_SECONDS,
)
RPC_ERRORS = Counter("clawplane_rpc_errors", "Those that failed.", ["service", "rpc", "code"])
HTTP_SECONDS = Histogram(
    "clawplane_http_seconds", "Requests, until their status.", ["route", "status"], buckets=_SECONDS
)
DATABASE_SECONDS = Histogram(
    "clawplane_database_seconds", "Transactions, with their wait.", ["file"], buckets=_SECONDS
)
LOOP_LAG_SECONDS = Histogram(
    "clawplane_loop_lag_seconds", "How late the event loop wakes.", buckets=_SECONDS
)
STREAM_CLIENTS = Gauge("clawplane_stream_clients", "Open SSE streams of the log.")
TASKS = Gauge("clawplane_tasks", "Tasks on the event loop.")


async def watch_loop() -> None:
    clock = asyncio.get_running_loop().time
    while True:
        due = clock() + 1
        await asyncio.sleep(1)
        LOOP_LAG_SECONDS.observe(max(0, clock() - due))
        TASKS.set(len(asyncio.all_tasks()))
