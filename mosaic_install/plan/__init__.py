"""Works out what a command would do, and writes nothing. Start at `bring` in `upgrade.py`.

A planner (`upgrade`, `repair`, `restore`, `uninstall`, `resolving`, `undo`) edits a `draft`, and
`finishing` turns that into the Plan of `model`.
"""
