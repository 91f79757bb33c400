"""Reads `fetched_at`, which decides between two copies of a page or a record."""

import re
from datetime import UTC, datetime, timedelta
from email.utils import parsedate_to_datetime

from pagefold.cleaning.conventions import Conventions, Doubt
from pagefold.cleaning.dates import read_date
from pagefold.schemas.errors import RefusedError
from pagefold.schemas.events import Arrival, Stamp

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MICROSECOND = timedelta(microseconds=1)
_UNIX_TIME = re.compile(r"\d{9,19}(?:\.\d+)?")
_WAYBACK_TIME = re.compile(r"((?:19|20)\d{6})(\d{6})")
_CLOCK = re.compile(r"(\d\d?):(\d\d)(?::(\d\d))? ?([ap]m)?", re.IGNORECASE)
_MOST_SECONDS = 10**11  # the year 5138: a larger count is in a smaller unit
_LONGEST_TIME = 100


def stamp_of(arrival: Arrival, fetched_at: object, conventions: Conventions) -> Stamp:
    fetched = max(0, min(_microseconds(fetched_at, conventions), arrival.arrived))
    return Stamp(fetched, arrival.arrived, arrival.partition, arrival.offset)


def _microseconds(given: object, conventions: Conventions) -> int:
    text = str(given).strip()[:_LONGEST_TIME]
    if wayback := _WAYBACK_TIME.fullmatch(text):
        text = "T".join(wayback.groups())
    elif _UNIX_TIME.fullmatch(text) or (type(given) in (int, float) and re.fullmatch(r"[\d.]{1,19}", text)):
        seconds = float(text)
        while seconds > _MOST_SECONDS:
            seconds /= 1000
        return round(seconds * 1e6)
    moment = _read_time(text, conventions)
    return ((moment if moment.tzinfo else moment.replace(tzinfo=UTC)) - _EPOCH) // _MICROSECOND


def _read_time(text: str, conventions: Conventions) -> datetime:
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        pass
    try:
        if text[:3].isalpha() and not text.lower().endswith(("am", "pm")):
            return parsedate_to_datetime(text)  # as HTTP and Java write it
    except (ValueError, OverflowError):
        pass
    day = read_date(text, conventions)
    if isinstance(day, Doubt) and day.setting:
        raise RefusedError(f'fetched_at "{text}" {day.cause}. Set {day.setting} under [input].')
    try:
        return datetime.fromisoformat(str(day.kept if isinstance(day, Doubt) else day)) + _time_of_day(text)
    except (ValueError, OverflowError):
        raise RefusedError(f'fetched_at "{text}" is no time. Write it like 2024-05-17T09:30:00Z.') from None


def _time_of_day(text: str) -> timedelta:
    clock = _CLOCK.search(text)
    if clock is None:
        return timedelta()
    hours = int(clock[1]) % 12 + 12 * (clock[4].lower() == "pm") if clock[4] else int(clock[1])
    return timedelta(hours=hours, minutes=int(clock[2]), seconds=int(clock[3] or 0))
