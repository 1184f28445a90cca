"""Speeds, each as a ratio to a peer or a fair baseline timed in the same run."""
