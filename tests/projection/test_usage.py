from clawplane.core import codec
from clawplane.core.clock import now_ms, to_timestamp
from clawplane.projection import usage
from clawplane.projection.writer import rebuild
from clawplane.v1.event_pb2 import RuntimeGap, RunUsage
from clawplane.v1.usage_pb2 import GetUsageRequest
from tests.projection.logbook import SESSION, agent, chat, own, started


def spent(run_id, tokens, cost=None, **fields):
    counted = {"input": tokens, "cost": cost} if tokens else None
    return own(RunUsage(run_id=run_id, session_key=SESSION, model="m", usage=counted, **fields))


def report(book):
    return codec.to_json(usage.get_usage(book.db, GetUsageRequest()))


def totals(book):
    return [
        report(book)["totals"][key] for key in ("input", "cost", "unpricedTokens", "uncountedRuns")
    ]


def test_a_count_that_comes_after_its_run_and_does_not_name_it(book):
    book.append(started("r"), agent("r", "lifecycle"), chat("r", "final", "Hi"))
    assert totals(book) == [None, None, 0, 1]

    book.append(spent("", 7, 0.1), spent("", 7, 0.2))

    assert (book.run("r")["usage"]["cost"], totals(book)) == (0.3, [14, 0.3, 0, 0])


def test_a_run_that_was_heard_in_part_is_unknown_until_its_total_is(book):
    book.append(started("r"), spent("r", 7, 1), own(RuntimeGap()), chat("r", "final", "Hi"))
    assert (book.run("r")["usage"], totals(book)) == (None, [7, 1, 0, 1])

    book.append(*[spent("r", 21, 3, total=True)] * 2)

    assert (book.run("r")["usage"]["input"], totals(book)) == (21, [21, 3, 0, 0])


def test_one_unknown_call_or_price_makes_the_runs_unknown(book):
    book.append(started("a"), spent("a", 7, 1), spent("a", 0), chat("a", "aborted"))
    book.append(started("b"), spent("b", 7, 1), spent("b", 5), chat("b", "final", "Hi"))

    assert (book.run("a")["usage"], book.run("b")["usage"]["cost"]) == (None, None)
    assert totals(book) == [19, 2, 5, 1]


def test_tokens_count_on_the_day_that_they_were_spent_and_after_a_rebuild(book):
    book.append(spent("", 1, spent_at=to_timestamp(now_ms() - 3 * 86_400_000)))
    book.append(started("r"), spent("r", 2), chat("r", "final"), started("s"), chat("s", "error"))
    before = report(book)

    rebuild(book.db)

    assert [day["input"] for day in before["byDay"]][:2] == [1, 2]
    assert report(book) == before


def test_a_run_that_began_elsewhere_is_counted_if_its_start_was_heard(book):
    for phase in ("start", "model"):
        book.append(agent(phase, "lifecycle", phase=phase), spent(phase, 7), chat(phase, "final"))

    assert (book.run("start")["usage"]["input"], book.run("model")["usage"]) == (7, None)
