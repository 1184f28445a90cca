"""The version, for the package and for state files."""

__version__ = "0.2.0"
