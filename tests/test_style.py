"""Habits of style that ruff has no rule for."""

import ast
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


def is_sequence_literal(node):
    is_text = isinstance(node, ast.Constant) and isinstance(node.value, str)
    return is_text or isinstance(node, ast.JoinedStr | ast.List | ast.Tuple)


def is_condition(node):
    match node:
        case ast.Compare() | ast.BoolOp() | ast.UnaryOp(op=ast.Not()):
            return True
        case ast.Call(func=ast.Name(id="bool" | "any" | "all") | ast.Attribute(attr="any" | "all")):
            return True
    return False


def multiplied_by_condition(source):
    """The lines on which a literal is multiplied by a condition."""
    return [
        node.lineno
        for node in ast.walk(ast.parse(source))
        if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Mult)
        for literal, factor in ((node.left, node.right), (node.right, node.left))
        if is_sequence_literal(literal) and is_condition(factor)
    ]


@pytest.mark.parametrize(
    ("source", "lines"),
    [
        ('"s" * (n > 1)', [1]),
        ('any(flags) * f"{n}"', [1]),
        ("f\"{'s' * bool(n)}\"", [1]),
        ("[item] * (not hidden)", [1]),
        ("(item,) * (a and b)", [1]),
        ("[None] * count", []),
        ("weight * (n > 1)", []),
    ],
)
def test_a_condition_is_told_from_a_count(source, lines):
    assert multiplied_by_condition(source) == lines


@pytest.mark.parametrize("package", ["icc_app", "icc_core"])
def test_no_literal_is_multiplied_by_a_condition(package):
    found = [
        f"{path.relative_to(ROOT)}:{line}"
        for path in sorted((ROOT / package).rglob("*.py"))
        for line in multiplied_by_condition(path.read_text("utf-8"))
    ]
    assert not found, f"Use an `if` or a conditional expression at {', '.join(found)}"
