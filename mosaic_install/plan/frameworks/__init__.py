"""Several frameworks in one home: which owns a path, and what follows when one comes or goes."""
