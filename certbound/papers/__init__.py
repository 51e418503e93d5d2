"""Check the derivations in a LaTeX or Markdown paper."""
