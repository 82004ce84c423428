"""Composers: tasks that turn decisions into text, and report each move as an event."""
