"""Compiles a class, whose encrypted fields stay on the server between calls.

Each public method becomes a function that takes the fields it reads as further arguments, and
returns those it changes as further results. If it raises, it returns them as they were.

    def vote(self, district: str, ballot):           vote(ballot, tally[district])
        self.tally[district] += ballot                   -> None, tally[district] + ballot

Which rows a call needs depends on its public arguments, so the program holds a small expression for
each key. Whatever else a method asks about public text, such as whether two keys are equal, is one
more clear argument: a *question*, which the server answers before the call.

declarations  `Store`, `Caller` and `allow`
fields        a class's fields, and the ports of each
expressions   keys and questions, as data
needs         finds the rows and the questions of a method, by tracing it again and again
public_text   what a method sees of a public `str`
in_python     what it sees of a store, and how a value fills its ports
changes       turns the fields that a method has changed into results
methods       traces one method
description   what the program file says of all this
"""
