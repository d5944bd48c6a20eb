"""Runs the fenced blocks of a page in order, as a reader would, in one scratch folder.

python, sh     are run. A comment after a command or a print is its output, and so is a literal
               after an expression.
console        is a transcript, in which `...` matches anything, lines may be wrapped, and `cat`
               shows a file to make.
flow, s8, mlir are compiled. Ops outside a function are only parsed and verified.
js             must parse. tests/web runs the like of it.
text           is a synopsis or a figure.

A source whose first line is a comment such as `# name.py` is saved under that name.
Run this file to rewrite the transcripts that a change of plans has outdated.
"""

import ast
import doctest
import io
import os
import re
import subprocess
import sys
import tempfile
import tokenize
from contextlib import ExitStack, contextmanager, redirect_stdout, suppress
from pathlib import Path

import pytest
from dialects import as_module

import lutsmith as ls

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
COMPILER = Path(ls.__file__).parent / "bin" / "lutsmith-opt"
FENCE = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)

# These install or build the project itself.
LEFT_OUT = ("pip install .", "make demo", "make test")


def matches(stated, output):
    flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
    return doctest.OutputChecker().check_output(stated.strip(), output.strip(), flags)


def exchanges(transcript):
    """Each command, and the output that is stated for it."""
    return re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", transcript, re.MULTILINE)


def _comments(source):
    tokens = tokenize.generate_tokens(io.StringIO(source).readline)
    return {t.start[0]: t.string[1:].strip() for t in tokens if t.type == tokenize.COMMENT}


def _is_literal(text):
    with suppress(SyntaxError, ValueError):
        ast.literal_eval(text)
        return True
    return False


class _Checks(ast.NodeTransformer):
    """Wraps the expressions whose outputs are stated."""

    def __init__(self, source):
        self.comments = _comments(source)

    def visit_Expr(self, node):
        stated, code = self.comments.get(node.end_lineno), ast.unparse(node)
        if stated is None or not (code.startswith("print(") or _is_literal(stated)):
            return node
        (check,) = ast.parse(f"_check(lambda: {code}, {stated!r})").body
        for part in ast.walk(check):
            ast.copy_location(part, node)
        return check


def _check(expression, stated):
    with redirect_stdout(io.StringIO()) as printed:
        value = expression()
    output = printed.getvalue() if value is None else repr(value)
    assert matches(stated, output), f"the page states {stated}, but the output is {output}"


class Reader:
    def __init__(self, patch, cleanup):
        self._patch, self._cleanup = patch, cleanup
        self._names = {"__name__": "page", "_check": _check}
        self._blocks = 0
        self._port = "0"  # The page's server picks a free one, since tests run side by side.

    def follow(self, tag, text):
        self._blocks += 1
        text = re.sub(r"(--port |127\.0\.0\.1:)8000\b", rf"\g<1>{self._port}", text)
        if tag == "sh":
            for line in text.replace("\\\n", "").splitlines():
                self._command(*re.split(r"\s+# ", line, maxsplit=1))
        elif tag == "console":
            for command, stated in exchanges(text):
                output = self.answer(command, stated)
                assert matches(stated, output), f"$ {command}\n{output}"
        elif tag == "python":
            self._python(self._save(text, "py"))
        elif tag == "mlir" and "func.func" not in text:
            subprocess.run([COMPILER], input=as_module(text), text=True, check=True)
        elif tag == "js":
            provision = [sys.executable, ROOT / "cmake" / "provision.py", "javascript"]
            node = Path(subprocess.check_output(provision, text=True).strip(), "bin", "node")
            subprocess.run([node, "--check", self._save(text, "mjs")], check=True)
        elif tag in ("flow", "s8", "mlir"):
            ls.compile(self._save(text, tag))
        else:
            assert tag == "text", f"a block needs one of the tags in {__file__}:\n{text}"

    def answer(self, command, stated):
        if (shown := re.fullmatch(r"cat (\S+)", command)) and not Path(shown[1]).exists():
            Path(shown[1]).write_text(stated)
        return self._shell(command, stderr=subprocess.STDOUT).stdout

    def _save(self, text, suffix):
        named = re.match(rf"[#;] (\w+\.{suffix})\n", text)
        path = Path(named[1] if named else f"block{self._blocks}.{suffix}").absolute()
        path.write_text(text)
        return path

    def _python(self, path):
        source = path.read_text()
        exec(compile(_Checks(source).visit(ast.parse(source)), str(path), "exec"), self._names)

    def _shell(self, command, **options):
        return subprocess.run(
            ["bash", "-ec", command], stdout=subprocess.PIPE, text=True, **options
        )

    def _command(self, command, stated=None):
        if command in LEFT_OUT:
            return
        if command.endswith("&"):
            self._serve(command[:-1])
        elif exported := re.match(r"export (\w+)=", command):
            value = self._shell(f"{command}; printenv {exported[1]}", check=True).stdout
            self._patch.setenv(exported[1], value.strip())
        else:
            output = self._shell(command, check=True).stdout
            assert stated is None or matches(stated, output), f"$ {command}\n{output}"

    def _serve(self, command):
        server = subprocess.Popen(["bash", "-c", f"exec {command}"], stderr=subprocess.PIPE)
        self._cleanup.enter_context(server)
        self._cleanup.callback(server.terminate)
        announcement = server.stderr.readline().decode()
        assert announcement.startswith("Serving on"), announcement
        self._port = announcement.strip().rpartition(":")[2]


@contextmanager
def reading():
    """A reader in an empty folder that has the clone's examples and binaries."""
    with ExitStack() as cleanup:
        folder = Path(cleanup.enter_context(tempfile.TemporaryDirectory()))
        patch = cleanup.enter_context(pytest.MonkeyPatch.context())
        for name in ("examples", "frontend"):
            (folder / name).symlink_to(ROOT / name)
        patch.chdir(folder)
        patch.setenv("PATH", os.path.dirname(sys.executable), prepend=os.pathsep)
        patch.setenv("LUTSMITH_THREADS", "1")
        if (cache := ROOT / "build" / "CMakeCache.txt").exists():
            compiler = re.search(r"^CMAKE_C_COMPILER:\w+=(.*)$", cache.read_text(), re.MULTILINE)
            patch.setenv("CC", compiler[1])
        yield Reader(patch, cleanup)


def _restated(stated, output):
    if matches(stated, output):
        return stated
    if not stated.endswith("...\n"):
        return output
    return "".join(output.splitlines(keepends=True)[: stated.count("\n") - 1]) + "...\n"


def rewrite_transcripts(page):
    def block(match):
        tag, text = match.groups()
        if tag != "console":
            reader.follow(tag, text)
            return match[0]
        fresh = ""
        for command, stated in exchanges(text):
            fresh += f"$ {command}\n{_restated(stated, reader.answer(command, stated))}"
        return f"```console\n{fresh}```"

    with reading() as reader:
        page.write_text(FENCE.sub(block, page.read_text()))


if __name__ == "__main__":
    for page in PAGES:
        if "```console" in page.read_text():
            rewrite_transcripts(page)
