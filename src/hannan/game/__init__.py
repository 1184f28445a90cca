"""A rule playing on a space, round after round: the one loop behind steps and replays."""
