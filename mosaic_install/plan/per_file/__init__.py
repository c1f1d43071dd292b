"""One file's way through a run: its `route`, its `facts`, the table in `decide`, the `outcome` of
that, and `perform`, which carries it out.
"""
