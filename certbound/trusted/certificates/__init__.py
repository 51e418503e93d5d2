"""From rows to an exact summary, and from a summary and witnesses to the figures of a certificate."""
