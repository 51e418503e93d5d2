"""The checker of real inequalities: goals, rules, and the replay of a proof or a counterexample."""
