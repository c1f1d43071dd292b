"""An author's own folder: opening it, starting its manifest and recording its releases."""
