"""Real formulas: trees, the function table, domains, derivatives and Arb enclosures."""
