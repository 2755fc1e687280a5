from datetime import datetime, timedelta
from itertools import islice
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from clawplane.core.clock import from_iso, to_iso
from clawplane.core.errors import InvalidArgument
from clawplane.scheduler.timing import checked, duration_of, in_words, of_cadence
from clawplane.v1.schedule_pb2 import Timing

NOW = from_iso("2027-01-01T00:00:00Z")
ZONES = [
    "Europe/Paris",
    "America/New_York",
    "America/Santiago",
    "Australia/Lord_Howe",
    "Africa/Cairo",
]


@given(st.sampled_from(ZONES), st.sampled_from([0, 1, 2, 3, 23]), st.sampled_from([0, 15, 30, 45]))
def test_a_daily_job_runs_once_on_every_day_of_a_year(zone, hour, minute):
    timing, slots = checked(Timing(cron=f"{minute} {hour} * * *", timezone=zone), NOW), [NOW]
    while len(slots) <= 365:  # each from the last, as the scheduler finds them
        slots.append(timing.next_after(slots[-1]))

    days = [datetime.fromtimestamp(ms / 1000, ZoneInfo(zone)).date() for ms in slots[1:]]

    assert days == [days[0] + timedelta(n) for n in range(365)]


def test_what_happens_when_the_clocks_change():
    def times(cron, after, count):
        timing = checked(Timing(cron=cron, timezone="Europe/Paris"), NOW)
        return [to_iso(ms)[5:16] for ms in islice(timing.times(from_iso(after)), count)]

    assert times("30 2 * * *", "2027-03-27T12:00Z", 2) == ["03-28T01:00", "03-29T00:30"]
    assert times("9 30 2 * * *", "2027-03-27T12:00Z", 2) == ["03-28T01:00", "03-29T00:30"]
    assert times("9 30 2 * * *", "2027-10-30T12:00Z", 2) == ["10-31T00:30", "11-01T01:30"]
    assert times("30 2 * * *", "2027-10-30T12:00Z", 2) == ["10-31T00:30", "11-01T01:30"]
    assert times("30 2 * * *", "2027-10-31T01:10Z", 1) == ["11-01T01:30"]  # in the second 2 o'clock
    assert times("0 * * * *", "2027-10-30T23:30Z", 3) == [
        "10-31T00:00",
        "10-31T01:00",
        "10-31T02:00",
    ]


@pytest.mark.parametrize(
    ("asked", "words", "first"),
    [
        ({"cron": " 30  7 * * mon-fri "}, "At 07:30 on Monday through Friday (UTC)", "01-01T07:30"),
        (
            {"cron": "@Daily", "timezone": "Asia/Tokyo"},
            "At 00:00 every day (Asia/Tokyo)",
            "01-01T15:00",
        ),
        ({"every": "90 Min"}, "Every 1 hour 30 minutes", "01-01T01:30"),
        ({"every": "1h"}, "Every hour", "01-01T01:00"),
        (
            {"at": "2027-03-01 09:00", "timezone": "Europe/Paris"},
            "Once, on 2027-03-01 at 09:00:00 (Europe/Paris)",
            "03-01T08:00",
        ),
    ],
)
def test_a_good_timing_is_put_in_words(asked, words, first):
    timing = checked(Timing(**asked), NOW)

    assert (timing.describe(), to_iso(timing.next_after(NOW))[5:16]) == (words, first)
    assert checked(timing.to_proto(), NOW) == timing


@pytest.mark.parametrize(
    ("asked", "field", "words"),
    [
        ({}, "cron", "one of"),
        ({"cron": "* * * * *", "every": "1h"}, "every", "one of"),
        ({"cron": "0 25 * * *"}, "cron", "'0 25 \\* \\* \\*' is not valid: bad hour"),
        ({"cron": "0 0 30 2 *"}, "cron", "bad day-of-month"),
        ({"cron": "*/0 * * * *"}, "cron", "bad minute"),
        ({"cron": "daily"}, "cron", "number of fields"),
        ({"every": "10"}, "every", "duration"),
        ({"every": "500ms"}, "every", "from a second"),
        ({"at": "2020-01-01"}, "at", "already passed"),
        ({"at": "2200-01-01"}, "at", "next hundred years"),
        ({"at": "3/1/2027"}, "at", "ISO-8601"),
        *(
            ({"every": "1h", "timezone": z}, "timezone", "no time zone")
            for z in ("Mars", "../x", "Europe")
        ),
    ],
)
def test_a_bad_timing_is_refused_by_name(asked, field, words):
    with pytest.raises(InvalidArgument, match=words) as raised:
        checked(Timing(**asked), NOW)

    assert raised.value.field == field


@pytest.mark.parametrize(
    ("hint", "seconds"),
    [
        *(
            ("30s", 30),
            ("Every 10 minutes.", 600),
            ("1h30m", 5400),
            ("hourly", 3600),
            ("PT5M", 300),
        ),
        *(("every hour", 3600), ("once a day", 86_400), ("1.5 hours", 5400), ("*/5 * * * *", 300)),
        *(
            ("when you can", None),
            ("", None),
            ("every 5", None),
            ("5 times a day", None),
            ("s", None),
        ),
    ],
)
def test_a_cadence_recurs_only_if_it_is_a_timing(hint, seconds):
    timing = of_cadence(hint, "", NOW)

    assert (timing and (timing.next_after(NOW) - NOW) / 1000) == seconds


@given(st.integers(1, 10**11))
def test_a_duration_in_words_reads_back(ms):
    assert duration_of(in_words(ms)) == ms


@pytest.mark.parametrize(
    ("at", "remedy"),
    [("2020-01-01T09:00", "It was read in the time zone UTC."), ("2020-01-01T09:00+02:00", "")],
)
def test_a_time_that_has_passed_names_the_zone_that_was_assumed(at, remedy):
    with pytest.raises(InvalidArgument) as raised:
        checked(Timing(at=at), NOW)

    assert raised.value.remedy == remedy
