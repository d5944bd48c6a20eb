"""Computes on the values whose form or size is encrypted.

choosing   runs code on each option of a `Choice`, or makes a table of it
sequences  lengths, items and slices of lists whose length is encrypted
slices     the bounds of a slice, for lists and for text
floats     floats that are computed from encrypted integers
"""
