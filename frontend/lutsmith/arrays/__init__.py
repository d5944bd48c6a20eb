"""NumPy on encrypted arrays.

An encrypted array is a NumPy array of element ids. So NumPy itself does whatever only moves
elements: `v[::-1]` reverses the ids and emits nothing. Arithmetic and encrypted indices add nodes.

indexing, assignment  read and write at plain or encrypted indices
windows               slices with an encrypted start
functions/            the traced forms of NumPy's functions
dispatch, methods     find the traced form of a function, and of a method
layers, automata      `ls.conv` and pooling; `ls.automaton`
"""
