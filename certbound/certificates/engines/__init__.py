"""From a user's columns to summaries: in NumPy, or inside the engine that holds a large table."""
