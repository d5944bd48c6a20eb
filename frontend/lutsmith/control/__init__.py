"""Branches on encrypted conditions.

The server cannot know which side of such a branch is taken, so both run. The changes of each side
are recorded and undone, and are then merged by a select:

    if c: v[0] = x          v[0] = select(c, x, v[0])

journal     records a side's changes to older objects
combining   makes the one value that is any of several
merging     joins the variables and the changes of two sides
branching   runs, undoes and merges the sides
effects     refuses changes that cannot be undone
finalizers  refuses cleanup that only some paths would run
status      turns exceptions into one more result, or hands them to a `try`
loop_state  what the turns of a rolled loop change
progress    foresees the end of a loop
"""
