"""A System One server in front of a decider, or of a recording of one."""
