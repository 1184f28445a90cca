"""Turns the results of replays into pages."""
