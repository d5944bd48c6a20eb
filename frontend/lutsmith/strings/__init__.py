"""The operations of `str` and `bytes` on encrypted text; values/text.py has its form.

layout     lengths, items, slices and joining, and closing the gaps between runs
automata   automata that read a text once
patterns   regular expressions, as automata
searching  comparisons, and finding one text in another
splitting  `split`, `strip`, `replace` and their like
letters    case, and the `is…` tests
numerals   `str(n)`, `format` and `int(s)`
methods    the methods, by name
"""
