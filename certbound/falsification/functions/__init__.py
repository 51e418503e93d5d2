"""Attacks on a confidence bound for a mean, given as a function or a formula. `witness` decides; the rest searches."""
