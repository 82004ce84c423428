"""The Table view: a table is answered, corrected and taught, and kept on disk meanwhile."""
