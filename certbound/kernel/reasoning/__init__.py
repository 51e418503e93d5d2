"""Searches for theorems. Nothing here is trusted: it only calls the rules, so a fault can only lose a proof."""
