"""Makes sure that no call under an encrypted condition changes anything behind the journal's back.

Python functions are rewritten. Compiled code cannot be, so it must be listed as pure and be given
only values that it cannot change: `math.gcd(a, b)` may run, and `file.write(text)` is refused.

purity          the compiled functions that are pure
data            whether values hold only numbers, text and arrays
native_code     checks the arguments of compiled code
reachable       what a function can reach, for one that is not run step by step
containment     whether such a function can do nothing else
spreading       gives ordinary code each option of a choice, or each length of a list
whole_tables    makes a table of a function that cannot be traced
calls           decides what a call really calls
implicit_calls  functions that Python calls by itself, such as `__hash__`
"""
