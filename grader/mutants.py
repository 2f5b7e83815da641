"""Mutants of a reference's task regions, made with mutmut's operators.

mutmut's own runner passes over decorated functions, which is what every tool is, so this module
picks the nodes and lets mutmut say how to change them.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import libcst
from libcst import matchers
from libcst.metadata import MetadataWrapper, PositionProvider
from mutmut.mutation.mutators import mutation_operators

from grader import stubs
from grader.course import Lesson, Table, read_table, read_text

# Changing a docstring or an annotation is no mutation of the code's logic.
NOT_LOGIC = matchers.Annotation() | matchers.Expr(value=matchers.SimpleString())


@dataclass(frozen=True)
class Mutant:
    task: str
    line: int
    change: str
    source: str


class _Harmless(Table):
    reason: str
    changes: list[str]


class _Survivors(Table):
    harmless: list[_Harmless] = []


def harmless_changes(lesson: Lesson) -> set[str]:
    """Survivors that were read, and found to change nothing that the lesson's page states."""
    path = lesson.solutions / "survivors.toml"
    groups = read_table(path, _Survivors).harmless if path.exists() else []
    return {change for group in groups for change in group.changes}


def mutants(lesson: Lesson) -> Iterator[Mutant]:
    source = read_text(lesson.reference())
    wrapper = MetadataWrapper(libcst.parse_module(source))
    module, positions = wrapper.module, wrapper.resolve(PositionProvider)
    task_at = {line: task.id for task in lesson.tasks for line in stubs.lines(source, task.id)}
    for node in _logic(module):
        # libcst gives no position to some of the white space in a `match`.
        line = positions[node].start.line if node in positions else 0
        if line not in task_at:
            continue
        for node_type, _, operator in mutation_operators:
            for changed in operator(node) if isinstance(node, node_type) else ():
                before, after = (" ".join(module.code_for_node(n).split()) for n in (node, changed))
                mutated = libcst.ensure_type(module.deep_replace(node, changed), libcst.Module)
                if mutated.code != source:
                    yield Mutant(task_at[line], line, f"{before} => {after}", mutated.code)


def _logic(node: libcst.CSTNode) -> Iterator[libcst.CSTNode]:
    for child in node.children:
        if not matchers.matches(child, NOT_LOGIC):
            yield child
            yield from _logic(child)
