"""Python's own semantics, for values that may be encrypted.

Python would call a special method as it was written. These look it up as Python does, and call its
rewritten form: `a + b` tries `a.__add__` and `b.__radd__`, in Python's order.

iteration, logic        iterators and unpacking; truth, `and`, `or` and `not`
operators, comparisons  arithmetic; `<`, `==` and `in`
introspection           `type`, `isinstance` and `is`
attributes, subscripts  `a.b` and `a[b]`, read, assigned or deleted
instances               making objects and classes
collecting, lists       gathering items into a list; changing one whose length is encrypted
keyed, positions        dicts and sets of encrypted keys; an encrypted key among plain ones
formatting              `str`, `repr`, `format` and f-strings
frames, handlers        branches and jumps; `try` and `with`
variables               a variable that only some paths have assigned
loops, recursion        loops and calls that an encrypted condition may end
rolling                 traces a long `for` loop once, for the runtime to repeat
comprehensions          clauses whose filters or iterables are encrypted
generators              items that are yielded under an encrypted condition
"""
