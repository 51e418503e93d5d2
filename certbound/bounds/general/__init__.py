"""The general statements of the catalogue. They are loaded on demand, since certificates need none."""

MODULES = ("concentration", "independent", "martingales", "sequences", "learning", "pac_bayes", "inference", "online")
