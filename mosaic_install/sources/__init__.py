"""Where releases come from: a folder, git, an archive, a registry or an installer."""
