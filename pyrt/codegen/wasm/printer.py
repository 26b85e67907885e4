"""Spells a kernel's statements as SIMD instructions."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from ...ir.ops import DTYPES, F32, I32, U32
from ..kernel.ir import INT, Kernel, Kind, Procedure, Statement, Value
from ..kernel.split import mentioned
from . import encoding as w
from .encoding import at, integer, simd
from .memory import ZERO, Access, Constants

WIDTH = 4

# Opcodes for float, signed and unsigned operands. A bool is a lane of all ones or all zeros.
_OPCODES: dict[str, tuple[int | None, int | None, int | None]] = {
    "add": (0xE4, 0xAE, 0xAE),
    "sub": (0xE5, 0xB1, 0xB1),
    "mul": (0xE6, 0xB5, 0xB5),
    "div": (0xE7, None, None),
    "udiv": (None, None, None),
    "madd": (0x105, None, None),
    "msub": (0x106, None, None),
    "neg": (0xE1, 0xA1, 0xA1),
    "abs": (0xE0, 0xA0, None),
    "min": (0xEA, 0xB6, 0xB7),
    "max": (0xEB, 0xB8, 0xB9),
    "sqrt": (0xE3, None, None),
    "ceil": (0x67, None, None),
    "floor": (0x68, None, None),
    "trunc": (0x69, None, None),
    "rint": (0x6A, None, None),
    "eq": (0x41, 0x37, 0x37),
    "ne": (0x42, 0x38, 0x38),
    "lt": (0x43, 0x39, 0x3A),
    "le": (0x45, 0x3D, 0x3E),
    "not": (None, 0x4D, 0x4D),
    "and": (None, 0x4E, 0x4E),
    "or": (0x50, 0x50, 0x50),
    "xor": (None, 0x51, 0x51),
    "shl": (None, 0xAB, 0xAB),
    "shr": (None, 0xAC, 0xAD),
    "convert": (0xF8, 0xFA, 0xFB),
    "any": (None, 0xA4, None),
}
_INSTRUCTIONS: dict[str, dict[Kind, bytes]] = {
    op: {
        kind: simd(code)
        for kind in DTYPES
        if (code := codes[(kind != F32) + (kind == U32)]) is not None
    }
    for op, codes in _OPCODES.items()
}
_RELAXED_TRUNCATE, _RELAXED_SELECT = simd(0x101), simd(0x10B)
_PLAIN = {"splat": w.SPLAT, "first": w.extract(0), "bitcast": b""}
_EXPRESSIONS = frozenset([*_OPCODES, *_PLAIN, "select"])
_ONE_OPCODE = frozenset(_OPCODES) - {"shl", "shr", "udiv", "convert"}
_TYPES: dict[Kind, bytes] = {INT: w.INT, **dict.fromkeys(DTYPES, w.VECTOR)}


class Module(NamedTuple):
    code: bytes
    heap_at: int  # where the buffers go, past the end of the memory that it starts with


def print_module(kernel: Kernel) -> Module:
    """A module with no imports. If the kernel is fused, it needs relaxed SIMD."""
    constants = Constants(kernel.size)
    numbers = {procedure: k for k, procedure in enumerate(kernel.procedures)}
    functions = [_Function(kernel, constants, numbers, p).encode() for p in kernel.procedures]
    exports = {procedure.name: numbers[procedure] for procedure in kernel.exports}
    heap_at = constants.finish()
    return Module(w.module(functions, exports, constants.start, bytes(constants.data)), heap_at)


def _type(value: Value) -> bytes:
    return _TYPES[value.kind]


class _Pushes(dict[Value, bytes]):
    """The code that pushes each value. Its user enters those that lie in locals."""

    def __init__(self, constants: Constants) -> None:
        self._constants = constants

    def __missing__(self, value: Value) -> bytes:
        if value.home is not None:
            code = ZERO + (w.LOAD_INT if value.kind == INT else w.LOAD) + at(value.home)
        else:
            assert value.bits is not None
            code = integer(value.bits) if value.kind == INT else self._constants.vector(value.bits)
        self[value] = code
        return code


class _Function:
    def __init__(
        self, kernel: Kernel, constants: Constants, numbers: dict[Procedure, int], of: Procedure
    ) -> None:
        self._relaxed, self._constants, self._numbers = kernel.fused, constants, numbers
        self._procedure = of
        self._types = [_type(param) for param in of.params]  # of every local
        self._locals = {param: k for k, param in enumerate(of.params)}
        self._pushes = _Pushes(constants)
        self._pushes.update({p: w.get(k) for p, k in self._locals.items() if p.home is None})
        self._free: dict[bytes, list[int]] = {w.INT: [], w.VECTOR: [], w.LONG: []}
        self._scratch: list[int] = []  # locals that the statement at hand has borrowed
        self._access = Access(kernel, constants, self._borrow)

    def encode(self) -> tuple[bytes, bytes]:
        params, results = self._procedure.params, self._procedure.results
        code = b"".join(self._put(p, w.get(k)) for k, p in enumerate(params) if p.home is not None)
        code += self._block(self._procedure.body, results) + b"".join(
            self._pushes[x] for x in results
        )
        kind = w.function_type(b"".join(map(_type, params)), b"".join(map(_type, results)))
        return kind, w.function_body(self._types[len(params) :], code)

    def _local(self, type: bytes) -> int:
        if self._free[type]:
            return self._free[type].pop()
        self._types.append(type)
        return len(self._types) - 1

    def _borrow(self, type: bytes) -> int:
        self._scratch.append(self._local(type))
        return self._scratch[-1]

    def _put(self, value: Value, code: bytes) -> bytes:
        if value.home is not None:
            return ZERO + code + (w.STORE_INT if value.kind == INT else w.STORE) + at(value.home)
        return code + w.put(self._locals[value])

    def _pop(self, values: Sequence[Value]) -> bytes:
        """Takes values off the stack, where they lie in order."""
        code = b""
        for value in reversed(values):
            if value.home is None:
                code += w.put(self._locals[value])
            else:
                local = self._borrow(_type(value))
                code += w.put(local) + self._put(value, w.get(local))
        return code

    def _block(self, body: Sequence[Statement], kept: Sequence[Value] = ()) -> bytes:
        """A value that the block defines gives up its local after the last statement to use it."""
        locals_, pushes, free, types = self._locals, self._pushes, self._free, self._types
        uses = [mentioned([each]) if each.body else (*each.args, *each.results) for each in body]
        last = {value: k for k, values in enumerate((*uses, kept)) for value in values}
        ending: list[tuple[int, ...]] = [()] * (len(body) + 1)  # the locals that each one frees
        code, gathered, latest = [], False, None
        for k, statement in enumerate(body):
            op, results, values = statement.op, statement.results, statement.args
            for value in results:
                if value.home is None and value not in locals_:
                    locals_[value] = local = self._local(_TYPES[value.kind])
                    pushes[value] = w.get(local)
                    ending[last[value]] += (local,)
            if op in _EXPRESSIONS:
                code.append(self._put(results[0], self._expression(op, values)))
                latest = k if results[0].kind == F32 else latest
            else:
                if op == "row" and values[0].kind != INT:
                    # Cranelift delays arithmetic until its result is stored, so it would load and
                    # spill a noise's 32 rows first. A store, which nothing reads, prevents that.
                    if gathered and latest is not None:
                        code[latest] += self._access.pin(pushes[body[latest].results[0]])
                    gathered, latest = True, None
                code.append(self._statement(statement, [pushes[value] for value in values]))
                while self._scratch:
                    free[types[self._scratch[-1]]].append(self._scratch.pop())
            for local in ending[k]:
                free[types[local]].append(local)
        return b"".join(code)

    def _statement(self, statement: Statement, args: list[bytes]) -> bytes:
        op, results, attr, body = statement.op, statement.results, statement.attr, statement.body
        if op == "assign":
            return b"".join(args) + self._pop(results)
        if op == "call":
            return b"".join(args) + w.call(self._numbers[attr]) + self._pop(results)
        if op == "if":
            return w.if_(args[0], self._block(body))
        if op == "while":
            return w.leave_if(args[0] + w.IS_ZERO)
        if op == "for":
            index = self._pushes[results[0]]
            test, onward = w.leave_if(index + args[1] + w.AT_LEAST), index + integer(attr) + w.ADD
            turn = w.repeat(test, self._block(body), self._put(results[0], onward))
            return self._put(results[0], args[0]) + turn
        code, columns = getattr(self._access, op)(statement, *args)
        return bytes(code) + b"".join(map(self._put, results, columns))

    def _expression(self, op: str, values: Sequence[Value]) -> bytes:
        first, last, pushes = values[0], values[-1], self._pushes
        if op in _ONE_OPCODE and first.kind != INT:  # as most are
            code = b""
            for value in values:
                code += pushes[value]
            return code + _INSTRUCTIONS[op][first.kind]
        args = [pushes[value] for value in values]
        if op in _PLAIN:
            return args[0] + _PLAIN[op]
        if first.kind == INT:
            both = args[0] + args[1]
            return both + {"add": w.ADD, "sub": w.SUB, "min": both + w.LESS + w.PICK}[op]
        if op == "select":
            return self._select(values[1], last, args)
        if op in ("shl", "shr") and last.bits is not None:
            return args[0] + integer(last.bits) + _INSTRUCTIONS[op][first.kind]
        if op in ("shl", "shr", "udiv"):  # SIMD has none of these lane by lane
            shift = w.SHR_SIGNED if first.kind == I32 else w.SHR
            scalar = {"shl": w.SHL, "shr": shift, "udiv": w.DIVIDE}[op]
            lanes = [args[0] + w.extract(k) + args[1] + w.extract(k) + scalar for k in range(4)]
            return args[0] + b"".join(lane + w.replace(k) for k, lane in enumerate(lanes))
        if op == "convert" and first.kind == F32 and self._relaxed:
            return args[0] + _RELAXED_TRUNCATE
        return b"".join(args) + _INSTRUCTIONS[op][first.kind]

    def _select(self, a: Value, b: Value, args: list[bytes]) -> bytes:
        """A blend is three micro-operations on recent x86; with constants, fewer will do."""
        mask, then, otherwise = args
        if b.bits == 0:
            return then + mask + w.AND
        if a.bits == 0:
            return otherwise + mask + w.AND_NOT
        if a.bits is not None and b.bits is not None:
            return self._constants.vector(a.bits ^ b.bits) + mask + w.AND + otherwise + w.XOR
        return then + otherwise + mask + (_RELAXED_SELECT if self._relaxed else w.BITSELECT)
