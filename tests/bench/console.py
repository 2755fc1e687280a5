"""The console in Chromium, with 500 agents, 20 of them streaming, and a 10,000-message session."""

import asyncio
import itertools
import statistics
from types import SimpleNamespace

from clawplane.core.tasks import background
from tests.bench.server import ACCESS
from tests.browser import Tabs, chromium, field
from tests.waiting import PATIENCE, until

AGENTS = [f"agent-{n}" for n in range(500)]
STREAMING, CHUNKS_A_SECOND = 20, 20
SESSION = "agent:agent-0:main"
# A name, an address, the field to type in, and the pixels to scroll by in each frame.
SCREENS = (
    ("fleet", "/", "Filter agents", 60),
    ("chat", "/agents/openclaw/agent-0", "Message", -120),
)

# Runs before the page's own script. Each time is taken just after a frame has been drawn.
PROBES = """
const drawn = (then) => requestAnimationFrame(() => setTimeout(then));
window.usable = new Promise((resolve) => new MutationObserver((_, observer) => {
    if (!document.querySelector(".agent-row, main:has(.turn) textarea")) return;
    observer.disconnect();
    drawn(() => resolve(performance.now()));
}).observe(document, { childList: true, subtree: true }));
window.keys = [];
addEventListener("keydown", (event) => drawn(() => keys.push(performance.now() - event.timeStamp)));
"""
SCROLL = """async (step) => {
    const box = document.querySelector("main .scroll");
    const frames = [];
    for (let last = await new Promise(requestAnimationFrame); frames.length < 360; ) {
        box.scrollTop += step;
        const now = await new Promise(requestAnimationFrame);
        frames.push(now - last);
        last = now;
    }
    return frames;
}"""
# The time of the first frame of a screen with its data. A chat loads older turns later.
LOADED = """
window.loaded = new Promise((resolve) => new MutationObserver((_, observer) => {
    if (!document.querySelector("main:not(:has(.loading)) h1, .turn")) return;
    observer.disconnect();
    requestAnimationFrame(() => setTimeout(() => resolve(performance.now())));
}).observe(document, { childList: true, subtree: true }));
"""
SCRIPT_BYTES = """() => performance.getEntriesByType("resource")
    .reduce((sum, entry) => sum + entry.name.endsWith(".js") * entry.encodedBodySize, 0)"""


def p95(samples):
    return statistics.quantiles(samples, n=20)[-1]


async def console(server, scale):
    await _fill(server, 5000 * scale)
    plane = SimpleNamespace(url=f"http://127.0.0.1:{server.port}", token=ACCESS)
    figures = {}

    async def visit(tabs, path):
        """Returns the page, and how long it took to be usable with nothing cached."""
        page = await tabs.open(plane, "/healthz")
        await page.add_init_script(PROBES)
        await asyncio.sleep(1)  # making a browser profile keeps both cores busy for a while
        await page.goto(path)
        return page, -await page.evaluate("usable")

    async with chromium() as browser:
        async with Tabs(browser) as tabs:  # a browser's own start is not the page's
            await field(await tabs.open(plane, token=""), "Token or sign-in link").fill("-")
        for name, path, *_ in SCREENS:
            async with Tabs(browser) as tabs:
                page, figures[f"{name}, usable, ms"] = await visit(tabs, path)
                figures["script, gzipped, kB"] = -await page.evaluate(SCRIPT_BYTES) / 1000
        async with background(_stream(server.gateway)):
            for name, path, label, step in SCREENS:
                async with Tabs(browser) as tabs:
                    page, figures[f"{name}, usable while streaming, ms"] = await visit(tabs, path)
                    await field(page, label).focus()
                    for key in [*"agent-12", *["Backspace"] * 8] * 6:
                        await page.keyboard.press(key, delay=80)
                    keys, frames = await page.evaluate("keys"), await page.evaluate(SCROLL, step)
                    figures[f"{name}, key to frame p95, ms"] = -p95(keys)
                    figures[f"{name}, scrolling frame p95, ms"] = -p95(frames)
                    assert tabs.faults == []
    return figures


async def loading_times(api, paths):
    """Yields each path, and the median milliseconds until its screen is whole, of three loads."""
    async with chromium() as browser, Tabs(browser) as tabs:
        page = await tabs.open(api)
        await page.add_init_script(LOADED)
        await asyncio.sleep(1)  # making a browser profile keeps both cores busy for a while
        for path in paths:
            times = []
            for _ in range(3):
                await page.goto(path)
                times.append(await asyncio.wait_for(page.evaluate("loaded"), PATIENCE))
            assert (await page.get_by_role("alert").all_inner_texts(), tabs.faults) == ([], [])
            yield path, statistics.median(times)


async def _fill(server, turns):
    gateway = server.gateway
    gateway.agents = AGENTS
    await gateway.send([gateway.frame("config.changed", {})])
    for n in range(turns):
        run = {"runId": f"old-{n}", "sessionKey": SESSION}
        asked = {"role": "user", "content": gateway.text(15), "idempotencyKey": f"old-{n}:user"}
        said = {"role": "assistant", "content": "".join(_markdown(gateway, 1 + n % 3))}
        await gateway.send(
            [
                gateway.frame("agent", {**run, "stream": "lifecycle", "data": {"phase": "start"}}),
                gateway.frame("session.message", {**run, "message": asked}),
                gateway.frame("chat", {**run, "state": "final", "message": said}),
            ]
        )

    async def logged():
        async with (
            server.http.get(f"/api/runtime/runs/old-{turns - 1}") as run,
            server.http.get("/api/runtime/agents?profile=openclaw") as fleet,
        ):
            return run.ok and len((await fleet.json())["agents"]) == len(AGENTS)

    await until(logged)


def _markdown(gateway, sections):
    for _ in range(sections):
        yield f"**{gateway.text(3)}** "
        yield from (f"{gateway.text(4)} " for _ in range(10))
        yield from (f"\n- `{gateway.text(1)}` {gateway.text(5)}" for _ in range(3))
        yield f"\n\n```sh\n{gateway.text(6)}\n{gateway.text(6)}\n```\n\n"


async def _stream(gateway):
    """Each agent writes one reply after another, of five seconds or more."""

    def replies(n):
        while True:
            pieces = list(_markdown(gateway, 7 + n))
            yield from gateway.streamed(pieces, session=f"agent:{AGENTS[n]}:main")

    streams = list(map(replies, range(STREAMING)))
    clock = asyncio.get_running_loop().time
    for due in itertools.count(clock(), 1 / CHUNKS_A_SECOND):
        await gateway.send([frame for stream in streams for frame in next(stream)])
        await asyncio.sleep(due - clock())
