"""What may stand before and after an entry without changing what it is."""

from mosaic_install.agents.inline import DASH

OPENING = r"(?:override: |exception: |please |always |i |we |(?!no|only|who)\w+ (?:may|can) )*"
"""Comes before an order."""

CONDITION = (
    r",? (?:for|in|of|on|when|if|unless|during|except|until)\b(?! no\b| not\b| nobody)"
    r"| \([^()]*\bonly\b"
)
"""Limits an entry to some cases."""

REMARK = rf"$|[.;,!]$|[.;] |,? (?:[(#]|{DASH}+ |because )|[—–]"
"""Ends an entry."""
