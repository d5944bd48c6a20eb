"""Rewrites statements, so that a frame decides what runs.

An `if` asks a fork whether to run each side. `return`, `break` and `continue` become calls that
tell the frame which scope is left, and the statements after them run under a fork on whether
control is still there. Scopes have levels: the function is 0, and each loop adds one for itself
and one for its iteration.

An exception under an encrypted condition ends only that path. Python allows 20 nested `try` blocks
and any depth of `elif`, so it is caught around each run of simple statements, and not around sides.
"""

import ast
import itertools
from collections.abc import Iterable
from types import CodeType
from typing import Any

from lutsmith.rewriting.syntax import analysis, patterns, source
from lutsmith.rewriting.syntax.expressions import (
    FRAME,
    OUTPUT,
    UnsupportedSyntaxError,
    cells,
    hook,
    load,
    member,
    method,
    thunk,
)
from lutsmith.rewriting.syntax.simple_statements import SimpleStatementRewriter

_Block = list[ast.stmt]


def _store(name: str) -> ast.Name:
    return ast.Name(name, ast.Store())


def _frame(name: str, *arguments: Any) -> ast.Call:
    return method(load(FRAME), name, *arguments)


def _raises_again(handler: ast.ExceptHandler) -> bool:
    last = handler.body[-1]
    return isinstance(last, ast.Raise) and not last.exc and not analysis.may_jump(handler)


def _is_guarded(statement: ast.stmt) -> bool:
    """Whether it runs only while the path goes on, and catches its own exceptions."""
    return isinstance(statement, ast.If) and getattr(statement.test, "attr", None) == "is_alive"


def _caught_if(test: ast.expr, body: _Block) -> ast.Try:
    passes_on = ast.If(test, [ast.Pass()], [ast.Raise()])
    return ast.Try(body, [ast.ExceptHandler(None, None, [passes_on])], [], [])


class _Rewriter:
    def __init__(self, function: ast.FunctionDef, code: CodeType, shadowed: set[str]) -> None:
        own = list(source.own_nodes(*function.body))
        self.variables = analysis.stored_names(*function.body)
        self.globals = analysis.declared_names(own, ast.Global)
        self.outer = analysis.declared_names(own, ast.Nonlocal)
        # These can change where the frame does not see it, so they are journaled as objects are.
        self.shared = analysis.declared_names(ast.walk(function), ast.Nonlocal)
        self.shared |= {node.target.id for node in own if isinstance(node, ast.NamedExpr)}
        self.captured = analysis.captured_names(function)
        self.deleted = analysis.deleted_names(*function.body)
        parameters = [parameter.arg for parameter in function.args.posonlyargs + function.args.args]
        shadowed = shadowed | self.variables | set(parameters)
        self.expressions = SimpleStatementRewriter(
            next(iter(parameters), None), shadowed, source.evaluates_annotations(code)
        )
        self.level = 0
        self.loops: tuple[int, ...] = ()
        self.counter = itertools.count()

    def temporary(self) -> str:
        return f"__temporary{next(self.counter)}__"

    def block(self, statements: _Block, assigned: Iterable[str] = ()) -> _Block:
        """`assigned` are the variables that have a value throughout it."""
        outer = self.expressions.may_be_unbound
        self.expressions.may_be_unbound = outer - (set(assigned) - self.deleted)
        groups: list[_Block] = [[]]
        for statement in statements:
            jumps, yields = analysis.may_jump(statement), analysis.yields(statement)
            stored = analysis.stored_names(*getattr(statement, "targets", ())) - self.deleted
            groups[-1] += [ast.copy_location(s, statement) for s in self.statement(statement)]
            groups[-1] += [self.flush()] * yields
            groups += [[]] if jumps else []
            self.expressions.may_be_unbound = self.expressions.may_be_unbound - stored
        self.expressions.may_be_unbound = outer
        later = [part for group in groups[1:] for part in self.rest(self.guarded(group))]
        return self.guarded(groups[0] + later)

    def flush(self) -> ast.stmt:
        return ast.Expr(ast.YieldFrom(method(load(OUTPUT), "flush")))

    def catching(self, body: _Block) -> ast.Try:
        return _caught_if(_frame("absorbs", self.level), body)

    def if_alive(self, body: _Block) -> ast.If:
        return ast.If(member(FRAME, "is_alive"), body, [])

    def guarded(self, body: _Block) -> _Block:
        result: _Block = []
        for is_guarded, group in itertools.groupby(body, _is_guarded):
            run = list(group)
            result += run if is_guarded else [self.if_alive([self.catching(run)])]
        return result

    def fork(self, fork: ast.expr, body: _Block, orelse: _Block) -> _Block:
        name = self.temporary()
        sides: _Block = [
            ast.If(member(name, "first"), body or [ast.Pass()], []),
            ast.If(method(load(name), "second"), orelse or [ast.Pass()], []),
            self.catching([ast.Expr(method(load(name), "join"))]),
        ]
        return [ast.Assign([_store(name)], fork), self.if_alive(sides)]

    def rest(self, body: _Block) -> _Block:
        """For a body that is guarded already."""
        return self.fork(_frame("rest", self.level), body, []) if body else []

    def statement(self, node: ast.stmt) -> _Block:
        stored = analysis.stored_names(node)
        before: _Block = []
        if shared := sorted(stored & self.shared - self.globals):
            before.append(ast.Expr(hook("rebinding", cells(shared))))
        compound = isinstance(node, ast.If | ast.While | ast.Try)
        names = [] if compound else sorted(stored & self.globals)
        before += [ast.Expr(hook("storing_global", name, None)) for name in names]
        rewritten = getattr(self, f"rewrite_{type(node).__name__}", self.rewrite_simple)(node)
        return [*before, *rewritten, *(ast.Expr(hook("stored_global", cells([n]))) for n in names)]

    def rewrite_simple(self, node: ast.stmt) -> _Block:
        return [self.expressions.visit(node)]

    def rewrite_Global(self, node: ast.stmt) -> _Block:
        return [ast.Pass()]  # Declarations move to the top, ahead of the hooks that name them.

    rewrite_Nonlocal = rewrite_Global

    def rewrite_Return(self, node: ast.Return) -> _Block:
        value = self.expressions.visit(node.value) if node.value else None
        return [ast.Expr(_frame("leave", self.level, 0, value))]

    def rewrite_Break(self, node: ast.stmt) -> _Block:
        return [ast.Expr(_frame("leave", self.level, self.loops[-1]))]

    def rewrite_Continue(self, node: ast.stmt) -> _Block:
        return [ast.Expr(_frame("leave", self.level, self.loops[-1] + 1))]

    def rewrite_If(self, node: ast.If) -> _Block:
        fork = _frame("fork", self.level, self.expressions.test(node.test))
        return self.fork(fork, self.block(node.body), self.block(node.orelse))

    def rewrite_Assert(self, node: ast.Assert) -> _Block:
        error = ast.Call(hook("assertion_error"), [node.msg] if node.msg else [], [])
        failing = ast.copy_location(ast.Raise(error, None), node)
        test = ast.copy_location(ast.UnaryOp(ast.Not(), node.test), node.test)
        branch = ast.fix_missing_locations(ast.copy_location(ast.If(test, [failing], []), node))
        return self.rewrite_If(branch) if __debug__ else [ast.Pass()]

    def loop(
        self, node: ast.For | ast.While, name: str, target: ast.expr, items: ast.expr
    ) -> _Block:
        outer, self.loops = self.loops, (*self.loops, self.level + 1)
        self.level += 2
        body = self.block(node.body, analysis.stored_names(target))
        if isinstance(node, ast.While):
            # A failed test is a break, after the else clause, whose own jumps are the outer loop's.
            stop = self.guarded(self.rewrite_Break(node))
            self.loops = outer
            is_constant = isinstance(node.test, ast.Constant)
            test = method(load(name), "test", self.expressions.test(node.test), is_constant)
            ast.copy_location(test, node.test)
            jumps = analysis.may_jump(*node.orelse)
            finish = self.block(node.orelse) + self.guarded(self.rest(stop) if jumps else stop)
            body, orelse = (
                self.guarded(self.fork(_frame("fork", self.level, test), body, finish)),
                [],
            )
            self.level -= 2
        else:
            self.level, self.loops = self.level - 1, outer
            orelse = self.rest(self.block(node.orelse))
            self.level -= 1
        return [
            ast.Assign([_store(name)], hook("Loop", load(FRAME), self.level)),
            *self.turns(target, items, body),
            *orelse,
            ast.Expr(method(load(name), "close")),
        ]

    def turns(self, target: ast.expr, items: ast.expr, body: _Block) -> _Block:
        """The iterator that `items` gives catches its own exceptions, and ends with the path."""
        name = self.temporary()
        loop = ast.For(target, load(name), body, [])
        return [ast.Assign([_store(name)], items), self.if_alive([loop])]

    def rewrite_While(self, node: ast.While) -> _Block:
        name = self.temporary()
        return self.loop(node, name, _store(self.temporary()), method(load(name), "repeat"))

    def rewrite_For(self, node: ast.For) -> _Block:
        target, may_roll = node.target, analysis.may_roll(node)
        reads_item = not isinstance(target, ast.Name) or target.id in (
            analysis.loaded_names(*node.body) | self.captured | self.shared | self.globals
        )
        if not isinstance(target, ast.Name) or target.id in self.shared | self.globals:
            item = self.temporary()  # An assignment of its own goes through the hooks.
            node.body.insert(0, ast.copy_location(ast.Assign([target], load(item)), target))
            target = _store(item)
        items = self.expressions.visit(node.iter)
        if analysis.may_jump(*node.body):
            name = self.temporary()
            return self.loop(node, name, target, method(load(name), "over", items))
        body = self.block(node.body, analysis.stored_names(target))
        turns = _frame("turns", self.level, items)
        if may_roll:
            loop = load(FRAME), next(self.counter)
            body = [_caught_if(hook("ends_trial", *loop), body)]
            turns = hook("turns", *loop, self.level, items, reads_item)
        return [*self.turns(target, turns, body), *self.block(node.orelse)]

    def early_exits(self, statement: str) -> tuple[ast.stmt, ast.stmt]:
        """Statements to go before and after a block that no encrypted jump may leave."""
        name, count = self.temporary(), member(FRAME, "early_exits")
        after = ast.Expr(_frame("finishing", statement, load(name)))
        return ast.Assign([_store(name)], count), after

    def rewrite_With(self, node: ast.With) -> _Block:
        # Through a closure, __exit__ might read a variable as only the paths that stayed have it.
        is_watched = (
            analysis.may_jump(node)
            and analysis.stored_names(*node.body) & self.captured - self.shared
        )
        node.items = list(map(self.expressions.visit, node.items))
        node.body = self.block(node.body)
        if not is_watched:
            return [node]
        before, after = self.early_exits("with")
        node.body.append(after)
        return [before, node]

    def rewrite_Try(self, node: ast.Try) -> _Block:
        # Python runs a finally clause after a jump, but a fork inside it would find no control.
        forking = (ast.If, ast.For, ast.While, ast.Match, ast.Return, ast.Break, ast.Continue)
        final = source.own_nodes(*node.finalbody)
        if (leaves := analysis.may_jump(node)) and any(isinstance(part, forking) for part in final):
            raise UnsupportedSyntaxError
        finalbody, node.finalbody = node.finalbody, []
        is_plain = analysis.yields(*node.body) or not isinstance(node, ast.Try)
        if not node.handlers:
            body = self.block(node.body)
        else:
            body = self.plain_try(node) if is_plain else self.attempt(node)
        if not finalbody:
            return body
        cleanup = ast.With([ast.withitem(hook("cleanup"))], body)
        whole = ast.Try([cleanup], [], [], self.block(finalbody))
        if not leaves:
            return [whole]
        before, after = self.early_exits("try")
        whole.finalbody.insert(0, after)
        return [before, whole]

    def caught(self, handlers: list[ast.ExceptHandler]) -> ast.Lambda:
        classes = [handler.type or load("BaseException") for handler in handlers]
        return thunk(ast.Tuple(classes, ast.Load()))

    def rewrite_handlers(self, node: ast.Try) -> None:
        for handler in node.handlers:
            handler.type = handler.type and self.expressions.visit(handler.type)
            handler.body = self.block(handler.body)

    def plain_try(self, node: ast.Try) -> _Block:
        """Python's own statement, which can catch only what is raised on every path."""
        jumps, orelse = analysis.may_jump(*node.body), self.block(node.orelse)
        catching = [handler for handler in node.handlers if not _raises_again(handler)]
        node.body, node.orelse = self.block(node.body), self.rest(orelse) if jumps else orelse
        self.rewrite_handlers(node)
        node.body = [ast.With([ast.withitem(hook("Handler", self.caught(catching)))], node.body)]
        return [node]

    def attempt(self, node: ast.Try) -> _Block:
        """The handlers come after the body, and run once for each exception that it may raise."""
        name, error, jumps = self.temporary(), self.temporary(), analysis.may_jump(node)
        body, orelse = self.block(node.body), self.guarded(self.rest(self.block(node.orelse)))
        self.rewrite_handlers(node)
        handling = ast.Try([ast.Raise(load(error))], node.handlers, [], [])
        is_none = ast.Compare(load(error), [ast.Is()], [ast.Constant(None)])
        clause = ast.If(is_none, orelse or [ast.Pass()], [handling])
        start = hook("Attempt", load(FRAME), self.level, self.caught(node.handlers), jumps)
        return [
            ast.Assign([_store(name)], start),
            _caught_if(method(load(name), "takes"), body),
            ast.For(_store(error), method(load(name), "clauses"), [clause], []),
        ]

    rewrite_TryStar = rewrite_Try

    def rewrite_Match(self, node: ast.Match) -> _Block:
        name = self.temporary()
        chain: _Block = []
        for case in reversed(node.cases):
            if not (chain := patterns.as_if(case, load(name), chain)):
                return self.native_match(node)
        return [
            ast.Assign([_store(name)], self.expressions.visit(node.subject)),
            *self.block(chain),
        ]

    def native_match(self, node: ast.Match) -> _Block:
        self.expressions.match_head(node)
        for case in node.cases:
            case.body = self.block(case.body)
        return [node]


def rewrite(function: ast.FunctionDef, code: CodeType, shadowed: set[str]) -> ast.FunctionDef:
    """`shadowed` holds the names of builtins that mean something else around the function."""
    rewriter, private = _Rewriter(function, code, shadowed), analysis.private_containers(function)
    ending = ast.copy_location(ast.Return(None), function)
    declarations: _Block = [
        kind(sorted(names))
        for kind, names in ((ast.Global, rewriter.globals), (ast.Nonlocal, rewriter.outer))
        if names
    ]
    ends = isinstance(function.body[-1], ast.Return)
    own = rewriter.variables - rewriter.globals - rewriter.outer
    parameters = {node.arg for node in ast.walk(function.args) if isinstance(node, ast.arg)}
    # What a nested function reads passes no hook here.
    rewriter.expressions.may_be_unbound = hooked = own - rewriter.shared - rewriter.captured
    outside = analysis.loaded_names(*function.body) - own - parameters
    is_generator = analysis.yields(*function.body)
    body = rewriter.block(function.body if ends else [*function.body, ending], parameters)
    groups = own - rewriter.shared, own & rewriter.shared, private & (own - rewriter.shared)
    frame = hook("Frame", *(cells(sorted(names)) for names in groups), tuple(sorted(hooked)))
    if is_generator:
        output = hook("Output", load(FRAME), cells(sorted(parameters)), cells(sorted(outside)))
        body = [ast.Assign([_store(OUTPUT)], output), *body, rewriter.flush()]
    # The targets of := are now assigned by a hook, and must stay variables of this function.
    bound: list[ast.expr] = [_store(name) for name in sorted(rewriter.expressions.bound)]
    never = ast.If(ast.Constant(False), [ast.Assign(bound, ast.Constant(None))], [])
    keywords = [ast.Expr(hook("note_new", load(p.arg))) for p in [function.args.kwarg] if p]
    function.body = [
        *declarations,
        *keywords,
        *[never] * bool(bound),
        ast.Assign([_store(FRAME)], frame),
        *body,
        ast.Return(_frame("result")),
    ]
    return function
