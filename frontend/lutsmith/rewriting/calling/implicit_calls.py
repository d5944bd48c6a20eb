"""Deals with a function that Python itself calls under an encrypted condition.

    if x > 3:
        text = "%s" % log       # Python runs log.__str__, as it was written

The frame guard reports that frame before its first instruction. Its writes would escape the
journal, and it cannot be replaced. So its rewritten form is run first, on the same arguments, in
a dry run that is then undone. That refuses whatever could not be undone, and it shows which
older objects the function changes. Those are journaled, and the original goes ahead.

A frame that allows no dry run is refused. Outside any condition, a frame gets one only if it
may test the type of an encrypted value, which as written it would get wrong.
"""

import inspect
from types import CellType, CodeType, FrameType, FunctionType
from typing import Any, NoReturn

from lutsmith.base import locations
from lutsmith.base.frame_guard import Policy
from lutsmith.control import effects, journal
from lutsmith.control.branching import DryRun, PathEndedError
from lutsmith.errors import CompileError
from lutsmith.ir.trace import current, refuse
from lutsmith.rewriting.calling import native_code
from lutsmith.rewriting.calling.reachable import reaches_encrypted, refuse_opaque, tests_a_type
from lutsmith.rewriting.syntax.functions import generated_name, is_rewritten, rewritten

# What Python calls in these modules changes nothing but caches.
_TRUSTED_MODULES = {
    *("abc", "copy", "dataclasses", "enum", "fractions", "numbers", "reprlib", "statistics"),
    *("types", "typing", "typing_extensions", "weakref", "_weakrefset", "warnings", "_py_warnings"),
    *("importlib._bootstrap", "importlib._bootstrap_external", "_frozen_importlib"),
}
# Whatever these call is a hook of the interpreter's, and no part of the program.
_HOOK_CALLERS = ("importlib", "_frozen_importlib", "warnings", "_py_warnings")
# Through these, the program's values reach compiled code.
_NATIVE_CALLERS = (native_code.run_checked.__code__, effects.call_on_memory.__code__)
_RESUMABLE = inspect.CO_GENERATOR | inspect.CO_COROUTINE | inspect.CO_ASYNC_GENERATOR


def _is_exempt(code: CodeType) -> bool:
    return locations.is_tracer(code.co_filename) or is_rewritten(code)


def _module(frame: FrameType) -> str:
    return str(frame.f_globals.get("__name__"))


def _acts_for_program(frame: FrameType) -> bool:
    return is_rewritten(frame.f_code) or any(frame.f_code is gate for gate in _NATIVE_CALLERS)


def _is_program_frame(frame: FrameType) -> bool:
    """Standard code counts where the program has called it, and not the tracer."""
    code, module = frame.f_code, _module(frame)
    if _is_exempt(code) or module in _TRUSTED_MODULES or module.startswith(("lutsmith.", "numpy.")):
        return False
    if locations.is_library(code.co_filename):
        return frame.f_back is not None and _acts_for_program(frame.f_back)
    defines = code.co_filename == "<string>" and code.co_name in ("<module>", "__create_fn__")
    if defines and frame.f_back and _module(frame.f_back) == "dataclasses":
        return False
    # The other generated methods only read, and call what is reported in its turn.
    return generated_name(code, module) in (None, "__init__")


def _is_covered(frame: FrameType) -> bool:
    """Whether its caller has had a dry run, which included it, or is importing or warning."""
    caller, tests_class = frame.f_back, False
    while caller and not _acts_for_program(caller):
        if _module(caller).startswith("lutsmith.rewriting."):
            return tests_class  # The tracer's own isinstance asks the hooks of unrelated classes.
        is_hook = _module(caller).startswith(_HOOK_CALLERS) and frame.f_code.co_name != "<module>"
        if is_hook or _is_program_frame(caller):
            return True
        tests_class |= _module(caller) == "abc"
        caller = caller.f_back
    return False


def _refuse(frame: FrameType, reason: str) -> NoReturn:
    name = getattr(frame.f_code, "co_qualname", frame.f_code.co_name).rpartition("<locals>.")[2]
    where, advice = "by itself", "call it by name"
    if current().sides:
        where, advice = "under an encrypted condition", "do this before the branch"
    refuse(
        f"Python runs {name} {where}, and {reason}", advice, locations.caller(start=frame.f_back)
    )


def _arguments(code: CodeType, values: dict[str, Any]) -> tuple[list[Any], dict[str, Any]]:
    names = inspect.getargs(code)
    args = [values[name] for name in names.args[: code.co_argcount]]
    kwargs = {name: values[name] for name in names.args[code.co_argcount :]}
    return [*args, *values.get(names.varargs or "", ())], kwargs | values.get(names.varkw or "", {})


def _dry_run(frame: FrameType) -> None:
    code = frame.f_code
    if code.co_flags & _RESUMABLE or not code.co_flags & inspect.CO_OPTIMIZED:
        _refuse(frame, "what it changes could not be undone")
    values = dict(frame.f_locals)
    args, kwargs = _arguments(code, values)
    if args and args[-1] is frame.f_back:  # It handles a signal.
        return
    closure = tuple(CellType(values[n]) if n in values else CellType() for n in code.co_freevars)
    if not (function := rewritten(FunctionType(code, frame.f_globals, closure=closure))):
        _refuse(frame, "without its source, what it changes could not be undone")
    if code.co_name in ("__init__", "__setstate__"):
        journal.note_new_instance(args[0])
    dry_run, result, type_tests = DryRun(), None, current().type_tests
    try:
        result = function(*args, **kwargs)
    except (CompileError, RecursionError):
        raise
    except (Exception, PathEndedError):
        pass  # The original will raise it too.
    changed = dry_run.undo()
    if current().type_tests != type_tests:  # The original might take another path.
        _refuse(frame, "it tests the type of an encrypted value")
    for place in changed:
        if type(place) is CellType:  # A frame shows the values of its closure, but not the cells.
            _refuse(frame, "it assigns a nonlocal variable")
        journal.save(place)
    if effects.is_iterator(result):
        native_code.check(result)
    elif code.co_name == "__prepare__":  # Python goes on to fill it.
        native_code.will_change(result)


def _on_frame(frame: FrameType) -> None:
    trace = current()
    if trace.failure or not _is_program_frame(frame):
        return
    if trace.has_opaque and not _is_covered(frame):
        names = (frame.f_globals.get(name) for name in frame.f_code.co_names)
        refuse_opaque(*frame.f_locals.values(), *names)
    if trace.sides:
        if not _is_covered(frame):
            trace.guard.run_inside_report(_dry_run, frame)
    elif tests_a_type(frame.f_code) and reaches_encrypted(*frame.f_locals.values()):
        trace.guard.run_inside_report(_dry_run, frame)


POLICY = Policy(_is_exempt, _on_frame)
