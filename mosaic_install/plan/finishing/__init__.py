"""From a Draft to a Plan, for every command that writes. `finish` is the way in."""
