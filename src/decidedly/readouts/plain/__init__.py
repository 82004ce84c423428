"""The readouts for Choice, Noul and Score questions about a text."""
