"""Compiles traced functions, and runs the programs."""
