"""Turns what someone wants into settings that an application offers."""
