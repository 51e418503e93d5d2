"""Statements in `certbound.logic`, in the notation and the words of a textbook."""
