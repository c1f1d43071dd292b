"""Works out what a command would do, and writes nothing."""
