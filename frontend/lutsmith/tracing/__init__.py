"""Runs a function on symbolic values and records it in the fhe dialect."""
