"""Git sources. Only a run that meets a repository imports any of this."""
