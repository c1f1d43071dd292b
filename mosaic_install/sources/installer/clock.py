"""Dates and times as installers write them."""

import re
from datetime import UTC, datetime

_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
_MONTH = f"(?:{'|'.join(_MONTHS)})[a-z]*"
_WEEKDAY = r"(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)[a-z]*"
_TIME = r"\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)?(?:[ \u202f][AP]M)?"
_ZONE = r"(?:Z| ?(?:GMT|UTC)?[+-]\d\d:?\d\d| [A-Z]{2,4}T| UTC)"
STAMP = "|".join(
    (
        rf"\d{{4}}[-/]\d\d[-/]\d\d(?:[T _](?:{_TIME}|\d\d-\d\d-\d\d){_ZONE}?)?",
        rf"(?:{_WEEKDAY},? )?(?:{_MONTH} +\d\d?|\d\d? {_MONTH})"
        rf"(?:,? \d{{4}}(?:,? {_TIME}{_ZONE}?)?| {_TIME}{_ZONE}? \d{{4}})",
        rf"\d\d?[/.]\d\d?[/.]\d{{4}}(?:,? {_TIME})?",
        rf"{_TIME}{_ZONE}?",
        r"20\d{6}(?:[T_-]?\d{6}Z?)?",
        r"\d{10}(?:\.?\d{3,9})?",
    )
)
"""A date, a time, both, or the seconds since 1970."""


def stamps_made(began: float, ended: float) -> re.Pattern[str]:
    """Finds a day or a second of one run in a stamp. The next run may write those alike."""
    forms = set()
    for second in range(int(began), int(ended) + 1):
        forms.add(f"^{second}")
        for zone in (None, UTC):
            moment = datetime.fromtimestamp(second, zone)
            year, month, day = moment.year, f"0?{moment.month}", f"0?{moment.day}"
            name = f"{_MONTHS[moment.month - 1]}[a-z]*"
            forms |= {
                f"^{moment:%H:%M:%S}",
                f"^{moment:%Y[-/]?%m[-/]?%d}",
                f"^({month}[/.]{day}|{day}[/.]{month})[/.]{year}",
                rf"\b({name} +{day}|{day} {name})\b.*{year}",
            }
    return re.compile("|".join(forms))
