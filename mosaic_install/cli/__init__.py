"""Arguments in, report out."""

import gc

# A run keeps nearly all that it makes, from its first import on, so collecting finds little.
gc.set_threshold(200_000)
