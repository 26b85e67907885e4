"""Tables as constant arrays, for a shader that must stand alone."""

import textwrap

import numpy as np

from ...ir.graph import Table, const
from ...ir.ops import I32
from .printer import Shader, literal

# WGSL promises 2,047 elements in an array, and WebGL refuses one of more than 64 KB.
PAGE = 1024
_LINE = 2000  # long, so that the data does not bury the code


def define_table(shader: Shader, name: str, table: Table) -> None:
    if not (abs(table.rows) < np.finfo(np.float32).max).all():
        raise ValueError("A shader's table cannot hold NaN or infinity. Use np.nan_to_num on it.")
    dialect = shader.dialect
    if len(table.rows) <= PAGE and not dialect.local_array:
        _define_array(shader, name, table, table.rows)
        shader.arrays.add(name)
        return
    lines = (_from_local_array if dialect.local_array else _from_pages)(shader, table)
    shader.define(name, [("i", dialect.type(I32))], dialect.type(table.type, table.width), lines)


def _from_local_array(shader: Shader, table: Table) -> list[str]:
    dialect, width = shader.dialect, table.width
    items = ", ".join(_number(shader, x, table) for x in table.rows.flat)
    array = dialect.local_array.format(
        type=dialect.type(table.type), name="data", count=table.rows.size, items=items
    )
    row = ", ".join(f"data[{width} * i + {k}]" for k in range(width))
    read = f"{dialect.type(table.type, width)}({row})" if width > 1 else "data[i]"
    return [*textwrap.wrap(array, _LINE, break_on_hyphens=False), f"return {read};"]


def elements(table: Table) -> int:
    """In its constant arrays. A long table of single numbers is packed four to an element."""
    count = len(table.rows)
    return -(-count // 4) if table.width == 1 and count > PAGE else count


def _from_pages(shader: Shader, table: Table) -> list[str]:
    rows = table.rows
    if packed := elements(table) < len(rows):
        rows = np.resize(rows, (elements(table), 4))
    lines = []
    span = PAGE * (4 if packed else 1)
    for page, first in enumerate(range(0, len(rows), PAGE)):
        array = shader.names.new(f"{table.name}_data")
        _define_array(shader, array, table, rows[first : first + PAGE])
        index = f"(i - {page * span})" if page else "i"
        read = f"return {array}[{index} / 4][i & 3];" if packed else f"return {array}[{index}];"
        last = first + PAGE >= len(rows)
        lines.append(read if last else f"if (i < {(page + 1) * span}) {{ {read} }}")
    return lines


def _number(shader: Shader, value: float, table: Table) -> str:
    return literal(const(value, table.type).value, table.type, shader.dialect)


def _define_array(shader: Shader, name: str, table: Table, rows: np.ndarray) -> None:
    type = shader.dialect.type(table.type, rows.shape[1])
    items = (",".join(_number(shader, x, table) for x in row) for row in rows)
    listed = ", ".join(f"{type}({item})" if rows.shape[1] > 1 else item for item in items)
    lines = textwrap.wrap(listed, _LINE, initial_indent="  ", subsequent_indent="  ")
    head = shader.dialect.array.format(name=name, type=type, count=len(rows))
    shader.definitions.append("\n".join([head, *lines, shader.dialect.array_end]))
