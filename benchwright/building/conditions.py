"""An expectation's `row_condition`, on a table whose cells are all text."""

import ast
import re
from typing import Any

import pandas as pd

from benchwright.building.quantities import quantity
from benchwright.errors import Problem, UserError, suggest
from benchwright.text import nfc

_PARTS = re.compile(r"""("(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*')|`([^`]*)`|([&|])""")
_COMPARING_METHODS = ("between", "isin", "eq", "ne", "lt", "le", "gt", "ge")


def rows_where(condition: Any, texts: pd.DataFrame) -> pd.DataFrame:
    """`condition` is as Great Expectations holds it. A key is read as the kind of value that it is compared with."""
    try:
        reader = _Reader(texts)
        query = ast.unparse(reader.visit(ast.parse(reader.as_python(nfc(_as_query(condition))), mode="eval")))
        holds: Any = pd.DataFrame(reader.columns, index=texts.index).eval(query, engine="python")
        if not isinstance(holds, pd.Series) or pd.api.types.infer_dtype(holds) not in ("boolean", "empty"):
            raise ValueError("it is not true or false of each case")
    except UserError:
        raise
    except Exception as error:
        fault = error.msg if isinstance(error, SyntaxError) else error
        message = f'cannot be checked: {fault}. Write it as in `level > 2 and team == "QA"`.'
        raise UserError(Problem(message, ("row_condition",))) from None
    return texts.loc[holds.eq(True)]


def _as_query(condition: Any) -> str:
    match condition.type:
        case "pass_through":
            return str(condition.pass_through_filter)
        case "and" | "or":
            return f" {condition.type} ".join(f"({_as_query(part)})" for part in condition.conditions)
        case "nullity":
            return f"`{condition.column.name}`.{'isna' if condition.is_null else 'notna'}()"
    key, operator = f"`{condition.column.name}`", str(condition.operator).lower().replace("_", " ")
    if condition.type == "comparison":
        return f"{key} {operator} {condition.parameter!r}"
    other = f"`{condition.other_column.name}`"
    return f"{key}.notna() and {other}.notna() and {key} {operator} {other}"


class _Reader(ast.NodeTransformer):
    """Gives each mention of a key a column of its own, as text, numbers or booleans."""

    def __init__(self, texts: pd.DataFrame) -> None:
        self.columns: dict[str, Any] = {}
        self._texts = texts
        self._quoted: dict[str, str] = {}

    def as_python(self, query: str) -> str:
        """To pandas, backticks quote a name, and `&` and `|` bind as loosely as `and` and `or`."""

        def replaced(part: re.Match[str]) -> str:
            if part[2] is None:
                return part[1] or (" and " if part[3] == "&" else " or ")
            self._quoted[name := f"quoted_{len(self._quoted)}_"] = part[2]
            return name

        return _PARTS.sub(replaced, query).strip()

    def visit_Name(self, node: ast.Name) -> ast.expr:
        return self._read(node, str)

    def visit_Compare(self, node: ast.Compare) -> ast.expr:
        operands = [node.left, *node.comparators]
        kind = self._kind(operands)
        if kind is None and any(isinstance(op, ast.Lt | ast.LtE | ast.Gt | ast.GtE) for op in node.ops):
            columns = [self._column(one).dropna() for one in operands if isinstance(one, ast.Name)]
            kind = float if any(column.map(quantity).notna().any() for column in columns) else str
        node.left, *node.comparators = (self._read(operand, kind or str) for operand in operands)
        return node

    def visit_Call(self, node: ast.Call) -> ast.expr:
        if isinstance(node.func, ast.Attribute):
            kind = self._kind(node.args) if node.func.attr in _COMPARING_METHODS else None
            node.func.value = self._read(node.func.value, kind or str)
        node.args = [self.visit(argument) for argument in node.args]
        return node

    def _kind(self, operands: list[ast.expr]) -> type | None:
        """Of the first value that is written out."""
        for node in operands:
            if isinstance(node, ast.Constant):
                return float if type(node.value) is int else type(node.value)
            if isinstance(node, ast.List | ast.Tuple | ast.UnaryOp | ast.BinOp):
                parts = [part for part in ast.iter_child_nodes(node) if isinstance(part, ast.expr)]
                if kind := self._kind(parts) or (float if isinstance(node, ast.BinOp) else None):
                    return kind
        return None

    def _read(self, node: ast.expr, kind: type) -> ast.expr:
        if isinstance(node, ast.BinOp):
            return ast.BinOp(self._read(node.left, kind), node.op, self._read(node.right, kind))
        if isinstance(node, ast.UnaryOp):
            return ast.UnaryOp(node.op, self._read(node.operand, kind))
        if not isinstance(node, ast.Name):
            visited: ast.expr = self.visit(node)
            return visited
        column = self._column(node)
        if kind is float:
            column = column.map(quantity).astype(float)
        elif kind is bool:
            column = column.str.strip().str.lower().map({"true": True, "false": False})
        else:
            column = column.astype("str").where(column.notna())  # Its tests are then false of a blank, and never null.
        self.columns[name := f"key_{len(self.columns)}"] = column
        return ast.Name(name)

    def _column(self, node: ast.Name) -> Any:
        if (key := self._quoted.get(node.id, node.id)) not in self._texts:
            message = f'no key is named "{key}". {suggest(key, self._texts.columns, "keys")}'
            raise UserError(Problem(message, ("row_condition",)))
        return self._texts[key]
