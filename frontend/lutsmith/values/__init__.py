"""The objects that a traced function computes with, and their arithmetic.

A function must not notice that its numbers are encrypted. So it gets `Traced` values, which behave
as NumPy's arrays and Python's numbers do, and add nodes to the graph. Fixed-point numbers are
integers with a count of fraction bits: with 2 of those, `x + 1.5` adds the constant 6.

stand_ins     makes a stand-in report the type that it stands for
array_like    Python's operators and NumPy's protocols
memory        what the views of one array share
number_types  the types that Python may have for an encrypted number
traced        an encrypted scalar or array
plain_arrays  a plain array that may later take encrypted elements
opaque        the stand-ins that only rewritten code can use
items, text   a container whose size is encrypted; encrypted `str` and `bytes`
choices       one of several values with no common form, such as None and a number
checks        raises for a divisor of zero, an index out of range, and their like
operands      converts Python's values to traced ones
arithmetic    elementwise operations; `/`, `//` and `%` are in division
casts         rounding, and conversion between types
dry_runs      asks NumPy what a call would do
wrapping      gives results their types, and wraps those of a dtype such as uint8
tables        reads tables at encrypted indices
tabulating    makes a table of a Python function
"""
