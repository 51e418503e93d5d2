"""The checker of papers, under the name that goes with typesetting them."""

from certbound.papers.paper import check_paper

__all__ = ["check_paper"]
