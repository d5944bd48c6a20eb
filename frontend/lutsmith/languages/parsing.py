"""What the parsers of .flow and .s8 files share."""

import functools
from typing import Any, NoReturn

import lark

from lutsmith.errors import CompileError, Location


@functools.cache
def parser(grammar: str) -> lark.Lark:
    return lark.Lark.open(grammar, rel_to=__file__, parser="lalr", propagate_positions=True)


class SourceFile:
    file: str

    def locate(self, item: Any) -> Location:
        """Of a tree, a token or an error of lark's."""
        position = item.meta if isinstance(item, lark.Tree) else item
        return Location(self.file, position.line, position.column)

    def fail(self, item: Any, cause: str, suggestion: str = "") -> NoReturn:
        raise CompileError(cause, suggestion, self.locate(item))
