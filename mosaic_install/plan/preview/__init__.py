"""What a person should know of a release before taking it. `preview` is the way in."""
