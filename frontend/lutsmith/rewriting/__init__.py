"""Rewrites Python functions so that their control flow and subscripts take encrypted values."""
