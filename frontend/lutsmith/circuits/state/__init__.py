"""Keeps the encrypted fields of a compiled class in SQLite, and runs its methods on them.

A call reads the rows that it needs, computes with no transaction open, and then commits what it
has changed. It commits only if what it read is still there, and otherwise starts again. Locks on
rows make that rare: only another process can cause it.

database    the file, its tables and its errors
key_sets    evaluation keys in it, which may arrive in parts
layout      the fields that it holds, and which newer classes may open it
calls       from a call's public arguments to its rows
locks       the order of calls that share a row
receipts    what makes a repeated call safe
state       `State`, which joins these
simulation  the same methods on plain values, in memory
"""
