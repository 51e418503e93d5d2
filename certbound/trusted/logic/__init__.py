"""Higher-order logic with probability. Only `rules` makes a theorem, and only `meaning` accepts one."""
