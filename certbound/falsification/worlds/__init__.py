"""Attacks on a Statement, in finite worlds. `truth` decides, by `evaluator` and `arithmetic`; the rest searches."""
