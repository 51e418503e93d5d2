"""Claims for all large n, orders of growth, and from where they hold."""
