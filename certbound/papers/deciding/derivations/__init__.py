"""The proofs of the laws in the kernel, at the terms that a step used them for. None of this is trusted."""
