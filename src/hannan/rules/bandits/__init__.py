"""Rules that see only the costs of what they chose."""
