"""The certificates that users see. Each is a view of claims that the trusted package has confirmed."""
