"""A System One server in front of a decider."""
