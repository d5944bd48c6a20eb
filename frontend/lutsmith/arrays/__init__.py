"""NumPy's functions on traced values, each in a number of ops logarithmic in the size."""
