"""`resolve`: each open item as a case, the choice made for it, and the Plan for those."""
