"""The code that can make a verdict or a certified number wrong. It imports nothing else of ours but the errors."""
