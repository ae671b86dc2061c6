"""Save what can be saved from a file with syntax errors.

The file is cut into blocks by indentation, and each block must compile by itself.
An error-tolerant parser does worse here: after one unclosed quote or bracket, it
misreads the rest of the file.
"""

import ast
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import takewhile

from coursekit.parts import functions

_DEFINITION = re.compile(r"^[ \t]*(?:async +)?(def|class) +(\w+)", re.M)
_HEADER = re.compile(r"def .{,2000}?\)( *->[^\n]*?)? *:(?= *(#.*)?$)", re.S | re.M)
_CONTINUATION = re.compile(r"[#)\]}]|(else|elif|except|finally)\b")
_UNFINISHED = re.compile(r"never closed|unterminated triple|unexpected EOF")
_MOST_MERGES = 200


@dataclass(frozen=True)
class Damage:
    """A syntax error, and the name of the definition that it ruins, if any."""

    qualname: str
    line: int
    message: str
    cuts_short: str = ""  # The function whose last lines it takes with it, if any.
    header: str = ""  # From `def` to the colon, if it ruins a function.


@dataclass(frozen=True)
class _Block:
    start: int
    stop: int
    error: SyntaxError | None


def recover(source: str, skeleton: str) -> tuple[str, list[Damage]]:
    """Blank out what does not compile, keeping every line's number.

    The skeleton says which definitions to expect, even where one is wrongly indented.
    """
    file = _File(source, skeleton)
    for block in file.top_level():
        if block.error:
            kind, name = file.definition(block)
            if not (kind == "class" and file.repair_class(block, name)):
                file.drop(block, name, indent="")
    return "".join(file.lines), file.damage


class _File:
    def __init__(self, source: str, skeleton: str) -> None:
        self.lines = [line + "\n" for line in source.split("\n")]
        self.damage: list[Damage] = []
        self._skeleton = skeleton
        self._methods = _methods_of(skeleton)

    def top_level(self) -> list[_Block]:
        blocks: list[_Block] = []
        open_class, methods = 0, set[str]()
        for block in self._blocks(0, len(self.lines), "", self._methods):
            kind, name = self.definition(block)
            if kind == "class" or name in self._methods:
                open_class, methods = len(blocks), self._methods.get(name, set())
            elif block.error and not methods.isdisjoint(self._names_defined(block)):
                # Lines at the margin have cut the class in pieces.
                block = _Block(blocks[open_class].start, block.stop, block.error)
                del blocks[open_class:]
            blocks.append(block)
        return blocks

    def definition(self, block: _Block) -> tuple[str, str]:
        """Return "def" or "class" and the name, if the block begins with either."""
        found = _DEFINITION.match(self.lines[self._header(block)])
        return (found[1], found[2]) if found else ("", "")

    def repair_class(self, block: _Block, name: str) -> bool:
        """Drop only the members of a class that do not compile."""
        header = self._header(block)
        body = self.lines[header + 1 : block.stop]
        indents = {_indent(line) for line in body if _DEFINITION.match(line)} - {""}
        indent = "    " if "    " in indents else min(indents, key=len, default="")
        if not indent:  # It only holds data, which is of no use with a field missing.
            return False
        if error := self._error(block.start, header + 1, "", ending=" pass"):
            given = re.search(rf"^class {name}\b.*:\n", self._skeleton, re.M)
            if not given:
                return False
            blank = ["\n"] * (header - block.start)
            self.lines[block.start : header + 1] = [*blank, given[0]]
            self.damage.append(Damage("", header + 1, error.msg))
        methods = self._methods.get(name, ())
        for member in self._blocks(header + 1, block.stop, indent, methods):
            if member.error:
                self.drop(member, f"{name}.{self.definition(member)[1]}", indent)
        return self._error(block.start, block.stop, "") is None

    def drop(self, block: _Block, qualname: str, indent: str) -> None:
        assert block.error
        line = min(block.error.lineno or block.start + 1, block.stop)
        text = "".join(self.lines[self._header(block) : block.stop])
        header = _HEADER.match(text.lstrip())
        cuts_short = "" if header else self._cut_short_by(block, indent)
        self.damage.append(
            Damage(
                qualname, line, block.error.msg, cuts_short, header[0] if header else ""
            )
        )
        blank = ["\n"] * (block.stop - block.start - 1)
        self.lines[block.start : block.stop] = [f"{indent}pass\n", *blank]

    def _cut_short_by(self, block: _Block, indent: str) -> str:
        """Name the function above, if `block` has lines that look like its body."""
        lines = filter(_is_code, self.lines[block.start : block.stop])
        if not any(len(_indent(line)) > len(indent) for line in lines):
            return ""
        names: list[str] = []
        depth = len(indent) + 1
        for line in filter(_is_code, reversed(self.lines[: block.start])):
            if (
                len(_indent(line)) >= depth
                or line.split()[0][0] in ")]"
                or line.strip() == "pass"
            ):
                continue
            if not (found := _DEFINITION.match(line)):
                return ""
            names.insert(0, found[2])
            if not (depth := len(_indent(line))):
                break
        return ".".join(names)

    def _blocks(
        self, start: int, stop: int, indent: str, expected: Collection[str]
    ) -> Iterator[_Block]:
        edges = [*self._edges(start, stop, indent, expected), stop]
        first = 0
        while first < len(edges) - 1:
            # A string or a bracket may go on past a line that looks like an edge.
            last = first + 1
            error = attempt = self._error(edges[first], edges[last], indent)
            farthest = min(first + _MOST_MERGES, len(edges) - 1)
            while attempt and _UNFINISHED.search(attempt.msg) and last < farthest:
                last += 1
                attempt = self._error(edges[first], edges[last], indent)
            block = _Block(edges[first], edges[last], attempt)
            if cut := self._stray_ending(block, indent):
                yield _Block(block.start, cut, None)
                last = next(n for n, edge in enumerate(edges) if edge > cut)
                block = _Block(cut, edges[last], attempt)
            elif attempt:
                last = first + 1
                block = _Block(block.start, edges[last], error)
            yield block
            first = last

    def _stray_ending(self, block: _Block, indent: str) -> int | None:
        """Find where a sound statement ends, if the error lies in lines after it."""
        cut = (block.error.lineno or 0) - 1 if block.error else 0
        if not block.start < cut < block.stop or self._error(block.start, cut, indent):
            return None
        kind, _ = self.definition(block)
        if kind == "class":
            return None  # Its members are looked at one by one.
        if kind == "def":  # Nothing that follows may look like more of its body.
            body = len(_indent(self.lines[self._header(block)])) + 4
            rest = takewhile(_is_no_definition, self.lines[cut : block.stop])
            for line in filter(_is_code, rest):
                if len(_indent(line).expandtabs()) >= body or "return" in line.split():
                    return None
        return cut

    def _edges(
        self, start: int, stop: int, indent: str, expected: Collection[str]
    ) -> Iterator[int]:
        """Yield the lines on which a statement may begin."""
        previous = ""
        for number in range(start, stop):
            line = self.lines[number]
            if not _is_code(line):
                continue
            definition = _DEFINITION.match(line)
            aligned = _indent(line) == indent and not _CONTINUATION.match(line.lstrip())
            decorated = previous.startswith("@") and (definition or "@" in line)
            known = definition and definition[2] in expected
            if not previous or (not decorated and (aligned or known)):
                yield number
            previous = line.lstrip()

    def _error(
        self, start: int, stop: int, indent: str, ending: str = ""
    ) -> SyntaxError | None:
        # Padding keeps the line numbers in Python's messages true.
        padding = "\n" * start
        if indent:
            padding = padding[:-2] + f"class _:\n{indent}pass\n"
        try:
            tree = ast.parse(padding + "".join(self.lines[start:stop]) + ending)
            compile(tree, "<block>", "exec", dont_inherit=True)
        except SyntaxError as error:
            return error
        except (RecursionError, MemoryError):
            return SyntaxError("it is nested too deeply")
        if indent and (tree.body[1:] or _indent(self.lines[start]) != indent):
            line = tree.body[1].lineno if tree.body[1:] else start + 1
            message = "it is not indented like the rest of the class"
            return SyntaxError(message, ("", line, 1, ""))
        return None

    def _header(self, block: _Block) -> int:
        for number in range(block.start, block.stop):
            if not self.lines[number].lstrip().startswith(("@", "#")):
                return number
        return block.start

    def _names_defined(self, block: _Block) -> list[str]:
        text = "".join(self.lines[block.start : block.stop])
        return [name for _, name in _DEFINITION.findall(text)]


@lru_cache(maxsize=64)
def _methods_of(skeleton: str) -> dict[str, set[str]]:
    """Map each class to its methods, and each function to none."""
    methods: dict[str, set[str]] = {}
    for qualname in functions(ast.parse(skeleton)):
        owner, _, method = qualname.partition(".")
        methods.setdefault(owner, set()).update([method] if method else [])
    return methods


def _is_code(line: str) -> bool:
    return bool(line.strip()) and not line.lstrip().startswith("#")


def _is_no_definition(line: str) -> bool:
    return not _DEFINITION.match(line)


def _indent(line: str) -> str:
    return line[: len(line) - len(line.lstrip(" \t"))]
