"""Tables as constant arrays, for a shader that must stand alone."""

import textwrap

import numpy as np

from ...ir.graph import Table, const
from ...ir.ops import I32
from .printer import Shader, literal

# WGSL promises 2,047 elements in an array, and WebGL refuses one of more than 64 KB.
PAGE = 1024


def define_table(shader: Shader, name: str, table: Table) -> None:
    """A long table of single numbers is packed four to an element, and split into pages."""
    dialect, rows = shader.dialect, table.rows
    packed = table.width == 1 and len(rows) > PAGE
    if packed:
        rows = np.resize(rows, (-(-len(rows) // 4), 4))
    lines = []
    span = PAGE * (4 if packed else 1)
    for page, first in enumerate(range(0, len(rows), PAGE)):
        array = shader.names.new(f"{table.name}_data")
        _define_array(shader, array, table, rows[first : first + PAGE])
        index = f"(i - {page * span})" if page else "i"
        read = f"return {array}[{index} / 4][i & 3];" if packed else f"return {array}[{index}];"
        last = first + PAGE >= len(rows)
        lines.append(read if last else f"if (i < {(page + 1) * span}) {{ {read} }}")
    shader.define(name, [("i", dialect.type(I32))], dialect.type(table.type, table.width), lines)


def _define_array(shader: Shader, name: str, table: Table, rows: np.ndarray) -> None:
    if not (abs(rows) < np.finfo(np.float32).max).all():
        raise ValueError("A shader's table cannot hold NaN or infinity. Use np.nan_to_num on it.")
    type = shader.dialect.type(table.type, rows.shape[1])
    items = (",".join(literal(const(x, table.type).value, table.type) for x in row) for row in rows)
    listed = ", ".join(f"{type}({item})" if rows.shape[1] > 1 else item for item in items)
    # Long lines, so that the data does not bury the code.
    lines = textwrap.wrap(listed, 2000, initial_indent="  ", subsequent_indent="  ")
    head = shader.dialect.array.format(name=name, type=type, count=len(rows))
    shader.definitions.append("\n".join([head, *lines, shader.dialect.array_end]))
