"""Which migrations a home needs, and what their steps do to the draft."""
