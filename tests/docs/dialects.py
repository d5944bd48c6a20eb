"""Writes docs/internals/dialects.md from the TableGen files. Run it after changing one."""

import json
import re
import subprocess
import sys
import textwrap
from pathlib import Path

ROOT = Path(__file__).parents[2]
PAGE = ROOT / "docs" / "internals" / "dialects.md"
HEADING = """# Dialects and passes

`python tests/docs/dialects.py` generates this page from the TableGen files. [The architecture](architecture.md) shows where each part stands.
"""  # noqa: E501


def output_of(*command):
    return subprocess.run(command, cwd=ROOT, check=True, stdout=subprocess.PIPE, text=True).stdout


class Records(dict):
    def __init__(self, source):
        prefix = Path(output_of(sys.executable, "cmake/provision.py", "toolchain").strip())
        tool = prefix / "bin" / "llvm-tblgen"
        super().__init__(json.loads(output_of(tool, "--dump-json", f"-I{prefix}/include", source)))
        self.source = source

    def of(self, kind):
        """In the order of the source."""
        places = {
            name: int(place.partition(":")[2])
            for name in self["!instanceof"].get(kind, ())
            for place in self[name]["!locs"]
            if place.startswith(Path(self.source).name)
        }
        return [self[name] for name in sorted(places, key=places.get)]


def section(title, record, *more):
    parts = [f"{title}: {record['summary']}", textwrap.dedent(record["description"])]
    return "".join(f"\n{part.strip()}\n" for part in (*parts, *more) if part.strip())


def signature(records, op):
    kinds = {"Operands": [], "Attributes": []}
    for constraint, name in op["arguments"]["args"]:
        is_attribute = "Attr" in records[constraint["def"]]["!superclasses"]
        kinds["Attributes" if is_attribute else "Operands"].append(f"`{name}`")
    return " ".join(f"{kind}: {', '.join(names)}." for kind, names in kinds.items() if names)


def dialect(source):
    records = Records(source)
    (head,) = records.of("Dialect")
    name = head["name"]
    yield section(f"## The {name} dialect", head)
    for sigil, kind in (("!", "TypeDef"), ("#", "AttrDef")):
        for record in records.of(kind):
            yield section(f"### `{sigil}{name}.{record['mnemonic']}`", record)
    for op in records.of("Op"):
        yield section(f"### `{name}.{op['opName']}`", op, signature(records, op))


def passes(source):
    records = Records(source)
    for record in records.of("PassBase"):
        yield section(f"### `--{record['argument']}`", record)


def generate():
    parts = [HEADING, *dialect("dialects/fhe/Fhe.td"), *dialect("dialects/tfhe/Tfhe.td")]
    parts += ["\n## Passes\n", *passes("passes/optimise/Passes.td"), *passes("passes/Passes.td")]
    return "".join(parts)


def as_module(example):
    """Puts the ops of an example in a function, whose arguments are the values that they read."""
    if "%" not in example:
        return example
    arguments = {}
    for text, types in re.findall(r"%\S+ = (.*?): \((!.*?)?\)\s+->", example, re.DOTALL):
        kinds = types.split(", ") if types else []
        arguments.update(zip(re.findall(r"%\w+", text), kinds, strict=True))
    defined = re.findall(r"(%\w+) = ", example)
    listed = ", ".join(f"{name}: {kind}" for name, kind in arguments.items() if name not in defined)
    return f"tfhe.small_key @key0\nfunc.func @example({listed}) {{\n{example}return\n}}"


if __name__ == "__main__":
    PAGE.write_text(generate())
