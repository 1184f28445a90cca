"""State files: one zip of JSON and NumPy arrays, written whole or not at all."""
