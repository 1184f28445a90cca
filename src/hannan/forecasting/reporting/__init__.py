"""Turns the results of combining into pages."""
