"""What the contract adds to the review of text that no release explains."""
