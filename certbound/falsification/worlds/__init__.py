"""The search for finite models: counterexamples to statements, and instances of their hypotheses."""
