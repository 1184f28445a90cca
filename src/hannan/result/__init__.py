"""How a run went."""

from hannan.result.replayed import Result
from hannan.result.summary import Summary

__all__ = ["Result", "Summary"]
