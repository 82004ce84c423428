"""Users' tables: reading rows and labels, and writing the rows back with answers added."""
