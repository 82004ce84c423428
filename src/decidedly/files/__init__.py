"""Reading the files that users write, and writing ours so that nothing is lost."""
