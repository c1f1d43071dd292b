"""What may stand before and after an entry without changing what it is."""

from mosaic_install.agents.inline import DASH

OPENING = (
    r"(?:(?:override|exception): )?"
    r"(?:please |always |i |we |feel free to |it(?:['’]s| is) (?:ok|okay|fine) to "
    r"|(?:the )?(?!no|who)\w+ (?:may|can) )?"
)
"""Comes before an order."""

CONDITION = r",? (?:for|in|on|when|if|unless|during|except|until)\b(?! no\b| not\b| nobody)"
"""Limits an entry to some cases."""

REMARK = rf"$|[.;,!]$|[.;] |,? (?:[(#]|{DASH}+ |because |since |as )|[—–]"
"""Ends an entry."""
