"""The one door: the command line, the matrix and users' programs all run commands through it."""
