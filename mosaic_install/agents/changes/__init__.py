"""What a run changes for the agents: the rules in force before it, and after it."""
