"""The searches for confidence limits, one file a method."""
