"""Steps that the stories of several frameworks share."""

from story import write_files


def publish(story, name, files):
    """Change the files of the folder that is a framework's source."""
    write_files(story.root / name, files)


def add(story, name, files, *args, **how):
    publish(story, name, files)
    return story.json("add", story.root / name, *args, **how)


def listed(story, *args, **how):
    return {row["name"]: row for row in story.json("list", *args, **how)["frameworks"]}


def live_files(story):
    return {path for path, (mode, _) in story.tree().items() if mode[0] == "-"}
