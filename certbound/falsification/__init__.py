"""The search for a law on which a bound fails."""
