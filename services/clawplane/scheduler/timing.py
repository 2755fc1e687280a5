"""When a schedule's slots are. No I/O."""

import re
from collections.abc import Iterator
from datetime import datetime
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

import msgspec
from cronsim import CronSim, CronSimError

from clawplane.core import clock
from clawplane.core.errors import InvalidArgument
from clawplane.v1 import schedule_pb2

_NAMES = {
    **dict.fromkeys(("@yearly", "@annually"), "0 0 1 1 *"),
    "@monthly": "0 0 1 * *",
    "@weekly": "0 0 * * 0",
    "@hourly": "0 * * * *",
    **dict.fromkeys(("@daily", "@midnight"), "0 0 * * *"),
}
_UNITS = {
    "week": 604_800_000,
    "day": 86_400_000,
    "hour": 3_600_000,
    "minute": 60_000,
    "second": 1000,
}
_SPELLINGS = {
    **{name: ms for unit, ms in _UNITS.items() for name in (unit, f"{unit}s", unit[0])},
    **dict.fromkeys(("hr", "hrs", "hourly"), _UNITS["hour"]),
    **dict.fromkeys(("min", "mins"), _UNITS["minute"]),
    **dict.fromkeys(("sec", "secs"), _UNITS["second"]),
    "daily": _UNITS["day"],
    "weekly": _UNITS["week"],
    "ms": 1,
}
_PART = re.compile(r" ?([0-9]{1,12}(?:\.[0-9]{1,6})?|\ban?\b)? ?([a-z]+),?(?: and)?")
_LONGEST_MS = 3660 * _UNITS["day"]


class Timing(msgspec.Struct, frozen=True, omit_defaults=True, gc=False):
    cron: str = ""
    every_ms: int = 0
    # The one time, or the one that an interval is counted from.
    at: int = 0
    zone: str = "UTC"

    def times(self, after: int) -> Iterator[int]:
        if self.cron:
            # CronSim allows for a change of the clocks only if there is no field for seconds.
            start = datetime.fromtimestamp(after // 1000 - 60, ZoneInfo(self.zone))
            seconds = sorted(CronSim(self.cron, start).seconds)
            for minute in CronSim(" ".join(self.cron.split()[-5:]), start):
                for second in seconds:
                    if (ms := (int(minute.timestamp()) + second) * 1000) > after:
                        yield (after := ms)
        elif self.every_ms:
            first = max(0, (after - self.at) // self.every_ms + 1) * self.every_ms + self.at
            yield from range(first, clock.LATEST_MS, self.every_ms)
        elif self.at > after:
            yield self.at

    def next_after(self, after: int) -> int:
        return next(self.times(after), 0)

    def describe(self) -> str:
        if self.every_ms:
            return "Every " + re.sub(r"^1 (?=\w+$)", "", in_words(self.every_ms))
        if self.cron:
            return f"{CronSim(self.cron, datetime.min).explain()} ({self.zone})"
        moment = datetime.fromtimestamp(self.at // 1000, ZoneInfo(self.zone))
        return f"Once, on {moment:%Y-%m-%d at %H:%M:%S} ({self.zone})"

    def to_proto(self) -> schedule_pb2.Timing:
        return schedule_pb2.Timing(
            cron=self.cron or None,
            every=in_words(self.every_ms) or None,
            at=None if self.cron or self.every_ms else clock.to_iso(self.at),
            timezone=self.zone,
        )


def checked(asked: schedule_pb2.Timing, now: int, old: Timing | None = None) -> Timing:
    """What is not asked for stays as in `old`."""
    zone = _zone(asked.timezone) if asked.HasField("timezone") or not old else old.zone
    given = [name for name in ("cron", "every", "at") if getattr(asked, name)]
    if old and not given:
        return msgspec.structs.replace(old, zone=zone)
    if len(given) != 1:
        raise InvalidArgument("Give one of cron, every and at.", field=(given or ["cron"])[-1])
    if asked.cron:
        return _cron(asked.cron, zone, now)
    if asked.at:
        return Timing(at=_moment(asked.at, zone, now, old), zone=zone)
    every_ms = duration_of(asked.every)
    if every_ms is None or not 1000 <= every_ms <= _LONGEST_MS:
        raise InvalidArgument(
            f"every must be a duration from a second to ten years. It is {asked.every!r}.",
            remedy="Write it as in 90s, 15m, 1h 30m or 2 days.",
            field="every",
        )
    anchor = old.at if old and old.every_ms == every_ms else now
    return Timing(every_ms=every_ms, at=anchor, zone=zone)


def of_cadence(hint: str, zone: str, now: int) -> Timing | None:
    """None if the hint is only words. One that is meant as a timing has to be a right one."""
    if duration_of(hint) is not None:
        return checked(schedule_pb2.Timing(every=hint, timezone=zone), now)
    fields = hint.split()
    if hint.startswith("@") or (
        len(fields) > 3 and all(re.fullmatch(r"[\d*/,-]+", f) for f in fields[:2])
    ):
        return checked(schedule_pb2.Timing(cron=hint, timezone=zone), now)
    return None


def duration_of(text: str) -> int | None:
    """In milliseconds. It takes `90s`, `every 1h 30m`, `2 days`, `hourly` and `PT5M`."""
    text = re.sub(r"^(every |each |once |pt(?=\d))|\.$", "", " ".join(text.lower().split()))
    total, position = 0.0, 0
    while position < len(text):
        part = _PART.match(text, position)
        if (
            not part
            or part[2] not in _SPELLINGS
            or not (part[1] or (position == 0 and len(part[2]) > 2))
        ):
            return None
        total += (1 if part[1] in (None, "a", "an") else float(part[1])) * _SPELLINGS[part[2]]
        position = part.end()
    return round(total) if text else None


def in_words(ms: int) -> str:
    parts = []
    for unit, size in _UNITS.items():
        count = ms / size if unit == "second" else ms // size
        if count:
            parts.append(f"{count:g} {unit}{'s' * (count != 1)}")
        ms %= size
    return " ".join(parts)


def _cron(text: str, zone: str, now: int) -> Timing:
    expression = " ".join(text.split())
    timing = Timing(_NAMES.get(expression.lower(), expression), zone=zone)
    try:
        fault = "" if timing.next_after(now) else "It names no time to come"
    except (CronSimError, ValueError) as error:
        fault = str(error)
    if fault:
        raise InvalidArgument(
            f"The cron expression {expression[:100]!r} is not valid: {fault.lower()}.",
            remedy="Its fields are minute, hour, day, month and weekday, as in 30 7 * * 1-5.",
            field="cron",
        )
    return timing


def _zone(name: str) -> str:
    try:
        return ZoneInfo("UTC" if name.upper() in ("", "UTC") else name).key
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise InvalidArgument(
            f"There is no time zone {name[:100]!r}.",
            remedy="Give an IANA name, such as Europe/Paris.",
            field="timezone",
        ) from None


def _moment(text: str, zone: str, now: int, old: Timing | None) -> int:
    try:
        moment = datetime.fromisoformat(text)
        at = round(moment.replace(tzinfo=moment.tzinfo or ZoneInfo(zone)).timestamp() * 1000)
    except (ValueError, OverflowError):
        raise InvalidArgument(
            f"at must be an ISO-8601 time, such as 2027-03-01T09:00. It is {text[:100]!r}.",
            field="at",
        ) from None
    if old and old.at == at:
        return at
    if at <= now:
        raise InvalidArgument(
            f"at has already passed. It is {text!r}.",
            remedy="" if moment.tzinfo else f"It was read in the time zone {zone}.",
            field="at",
        )
    if at >= now + _LONGEST_MS * 10:
        raise InvalidArgument(
            f"at must be within the next hundred years. It is {text!r}.", field="at"
        )
    return at
