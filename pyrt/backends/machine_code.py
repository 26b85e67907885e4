"""LLVM IR as machine code in this process, through llvmlite and a cache on disk."""

from __future__ import annotations

import ctypes
from functools import cache

import llvmlite.binding as llvm

from ..codegen.llvm.target import Target
from .cache import KERNELS


@cache
def host() -> Target:
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    features = llvm.get_host_cpu_features().flatten()
    return Target(llvm.get_process_triple(), llvm.get_host_cpu_name(), features)


def _machine(target: Target) -> llvm.TargetMachine:
    # A JIT's default code model spends an instruction and a register on each constant's address.
    # Windows needs it, because a large stack frame calls into a library that may lie far away.
    near = {} if "windows" in target.triple else {"reloc": "pic", "codemodel": "small"}
    return llvm.Target.from_triple(target.triple).create_target_machine(
        target.cpu, target.features, opt=2, jit=True, **near
    )


def compile_object(code: str, target: Target) -> bytes:
    """An object file. The graph is optimised already, so one pass is enough."""
    with llvm.create_context() as context, llvm.parse_assembly(code, context) as module:
        machine, passes = _machine(target), llvm.create_new_module_pass_manager()
        module.triple, module.data_layout = target.triple, str(machine.target_data)
        module.verify()
        passes.add_sroa_pass()
        passes.run(module, llvm.create_pass_builder(machine, llvm.PipelineTuningOptions(0)))
        return bytes(machine.emit_object(module))


class MachineCode:
    """A module's one export, for this processor. Its memory is freed with this object."""

    def __init__(self, code: str, name: str, ints: int) -> None:
        path = KERNELS.path((llvm.llvm_version_info, host(), code))
        if (image := KERNELS.read(path)) is None:
            KERNELS.write(path, image := compile_object(code, host()))
        # llvmlite's own memory manager keeps code and constants within reach of each other.
        empty = llvm.parse_assembly("")
        self._engine = llvm.create_mcjit_compiler(empty, _machine(host()), use_lmm=True)
        self._engine.add_object_file(llvm.ObjectFileRef.from_data(image))
        self._engine.finalize_object()
        kind = ctypes.CFUNCTYPE(ctypes.c_int32, ctypes.c_void_p, *[ctypes.c_int32] * ints)
        self._function = kind(self._engine.get_function_address(name))

    def __call__(self, memory: int, *args: int) -> int:
        """Releases the GIL while it runs."""
        return int(self._function(memory, *args))
