"""The plan check: no Plan may lose a statement of the user's, whatever the planners guessed.

It shares no judgement with them. It reads the files before and after, the shipped texts, and what
a planner has declared on the Draft.
"""
