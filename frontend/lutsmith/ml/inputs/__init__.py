"""Raw rows. Their type and form decide how a library rounds them, so both are kept.

tables  the one form that every step takes
rows    arrays, lists, sparse matrices, DataFrames and documents into that form
frames  the columns of a DataFrame of pandas or polars
"""
