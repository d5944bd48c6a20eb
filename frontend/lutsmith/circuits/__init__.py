"""Compiles a source into a circuit, and runs it on encrypted values.

The compiler is a separate program and the cryptography a native module, `_runtime`. This package
stands between them and the user: it checks and converts Python's values, and keeps the secret key
on the client's side.

Compiling:
    compiler, tool           `compile`, and the child process that it runs
    sources                  a function or a file becomes a module in the fhe dialect
    arguments                finds the types of a function's arguments, and traces it
    attempts                 traces it again, with tables or other settings, until that works
    classes/                 traces the methods of a class, with its fields as further ports
    plan_cache               keeps the programs that were slow to plan
    parameters, calibration  pinned parameters; a machine's speed
Running:
    circuit, client, server  the objects that users hold
    functions                the choice of one function among several
    stored, public           keys and encrypted values, and their files
    ports                    users' values to and from a program's integers
    state/                   the fields of a compiled class, in a database
    cluster, executable      rows on Dask; the native runner
Showing:
    stats, noise, origin     predicted costs; measured noise; the source lines that they refer to
    pictures/                diagrams, charts and HTML
    wording, progress        figures as text; progress bars
    extras                   the error for a missing optional dependency
"""
