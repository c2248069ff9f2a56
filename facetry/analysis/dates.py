"""Group a column of dates by day, week, month or year, without guessing at an ambiguous one."""

import re
from collections.abc import Iterable
from datetime import UTC, datetime

from dateutil import parser

from facetry.errors import InvalidInput

PERIODS = {"day": "%Y-%m-%d", "week": "%G-W%V", "month": "%Y-%m", "year": "%Y"}
_DAY_AND_MONTH = re.compile(r"(\d\d?)([-/.])(\d\d?)\2\d{2,4}\b")
_UNIX_TIME = re.compile(r"(\d{9,10})(\d{3}|\.\d+)?")
# A part that a date lacks comes from the default, so two defaults show that it is missing.
_DEFAULTS = (datetime(2000, 1, 1), datetime(2004, 3, 15))


def periods_of(dates: Iterable[str], by: str) -> dict[str, str]:
    """Each date's period, in the time zone that it was written in."""
    distinct = list(dict.fromkeys(dates))
    day_first = _is_day_first(distinct, by)
    return {date: _period(date, by, day_first) for date in distinct}


def _is_day_first(dates: list[str], by: str) -> bool:
    matches = [match for date in dates if (match := _DAY_AND_MONTH.match(date))]
    day_first = next((m[0] for m in matches if int(m[1]) > 12 or m[2] == "."), None)
    month_first = next((m[0] for m in matches if int(m[3]) > 12), None)
    unclear = next((m[0] for m in matches if int(m[1]) != int(m[3])), None)
    if by != "year" and unclear and bool(day_first) == bool(month_first):
        cause = (
            f"{day_first!r} starts with its day, but {month_first!r} with its month"
            if day_first
            else f"{unclear!r} could start with its day or its month"
        )
        raise InvalidInput("ambiguous_date", f"The date {cause}. Write dates as 2024-01-31.")
    return bool(day_first)


def _period(date: str, by: str, day_first: bool) -> str:
    try:
        periods = {moment.strftime(PERIODS[by]) for moment in _readings(date, day_first)}
    except (ValueError, OverflowError):
        raise InvalidInput("invalid_date", f"{date[:80]!r} is not a date.") from None
    if len(periods) > 1:
        raise InvalidInput("invalid_date", f"The date {date[:80]!r} does not say its {by}.")
    return periods.pop()


def _readings(date: str, day_first: bool) -> list[datetime]:
    if unix := _UNIX_TIME.fullmatch(date):
        return [datetime.fromtimestamp(int(unix[1]), UTC)]
    try:
        return [datetime.fromisoformat(date)]
    except ValueError:
        day_first = day_first and bool(_DAY_AND_MONTH.match(date))
        return [
            parser.parse(date, default=default, ignoretz=True, dayfirst=day_first)
            for default in _DEFAULTS
        ]
