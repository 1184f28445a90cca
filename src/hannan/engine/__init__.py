"""Compiles plain Python classes and functions to machine code, and supplies their random numbers.

Only `compiler` and the `lower_` modules import Numba. They load only when the cache lacks the code.
"""
