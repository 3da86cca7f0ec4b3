"""Compiles a program with LLVM, keeps the object on disk, and loads it."""

from __future__ import annotations

import ctypes
import functools
import json
import threading
from pathlib import Path
from typing import Any

import llvmlite
import llvmlite.binding as llvm
import numpy as np

from kibitz._core.cache import cached, digest
from kibitz._core.progress import announce
from kibitz.engine import _abi as abi
from kibitz.engine._layout import Field, Layout
from kibitz.engine._positions import Buffer, new_buffer
from kibitz.rules._faults import Fault, RuleFailure
from kibitz.rules._source import Span

_PROTOTYPE = ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_void_p, ctypes.c_void_p, *[ctypes.c_int64] * 3)
_SLOW_PDEP = ("znver1", "znver2", "bdver4")
_LARGE_MODULE_BLOCKS = 12_000
_LOCK = threading.Lock()


class NativeCode:
    """A game's functions, in memory for as long as this object lives. ``addresses`` follows ``abi.FUNCTIONS``."""

    def __init__(self, layout: Layout, *, traced: bool = False) -> None:
        self.layout, program = layout, layout.program
        settings = json.dumps([sorted(program.overrides.items()), program.seats_from, traced])
        with _LOCK:
            name = digest(program.source.text, settings, _compiler_stamp(), *host())
            header, _, code = cached(f"objects/{name}", lambda: _compile(layout, traced)).partition(b"\n")
            self._engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), _machine())
            self._engine.add_object_file(llvm.ObjectFileRef.from_data(code))
            self._engine.finalize_object()
            addresses = [self._engine.get_function_address(f"kibitz_{function}") for function in abi.FUNCTIONS]
        facts = json.loads(header)
        self.addresses = np.array(addresses, np.int64)
        self.work_bytes: int = facts["work_bytes"]
        self.fired = Field(*facts["fired"])
        self._sites = [(Fault[fault], Span(start, end)) for fault, start, end in facts["sites"]]
        self._functions = [_PROTOTYPE(address) for address in addresses]

    def new_state(self) -> Buffer:
        return new_buffer(self.layout.size)

    def new_work(self) -> Buffer:
        """A work buffer. Each thread needs its own."""
        return new_buffer(self.work_bytes)

    def call(
        self, function: int, state: Buffer, buffer: Buffer, first: int = 0, second: int = 0, third: int = 0
    ) -> int:
        return int(self._functions[function](state.ctypes.data, buffer.ctypes.data, first, second, third))

    def failure(self, status: int) -> RuleFailure:
        """The error that a status of ``abi.FIRST_FAILURE`` or less stands for."""
        if status > abi.FIRST_FAILURE:
            raise RuntimeError(f"native code was misused (status {status})")
        return RuleFailure(self.layout.program.source, *self._sites[abi.FIRST_FAILURE - status])


@functools.cache
def host() -> tuple[str, str, str]:
    """The target triple, the processor and its features."""
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    try:
        features = llvm.get_host_cpu_features().flatten()
    except RuntimeError:  # Some systems do not tell.
        features = ""
    return llvm.get_process_triple(), llvm.get_host_cpu_name(), features


def _machine(level: int = 2) -> Any:
    triple, cpu, features = host()
    target = llvm.Target.from_triple(triple)
    relocation = "static" if target.name.startswith("x86") else "pic" if target.name.startswith("ppc") else "default"
    return target.create_target_machine(cpu, features, opt=level, reloc=relocation, codemodel="jitdefault", jit=True)


@functools.cache
def _compiler_stamp() -> str:
    package = Path(__file__).parent.parent
    sources = sorted(path for layer in ("rules", "engine") for path in (package / layer).rglob("*.py"))
    return digest(llvmlite.__version__, str(llvm.llvm_version_info), *(path.read_bytes() for path in sources))


def _compile(layout: Layout, traced: bool) -> bytes:
    """One line of JSON about the module, and then its object code."""
    from kibitz.engine._codegen import generate

    announce(f"Compiling {layout.program.title} to native code.")
    triple, cpu, features = host()
    unit = generate(layout, traced=traced, has_pdep="+bmi2" in features.split(",") and cpu not in _SLOW_PDEP)
    # LLVM's time grows faster than the code, so rules far larger than any real game are optimised lightly.
    level = (
        0
        if sum(len(function.blocks) for function in unit.module.functions) > _LARGE_MODULE_BLOCKS
        else 1
        if traced
        else 2
    )
    machine = _machine(level)
    unit.module.triple, unit.module.data_layout = triple, str(machine.target_data)
    module = llvm.parse_assembly(str(unit.module))
    module.verify()
    options = llvm.create_pipeline_tuning_options(speed_level=level)
    options.loop_vectorization = options.slp_vectorization = options.loop_interleaving = False
    options.loop_unrolling = False  # Loops of known length are still unrolled whole.
    builder = llvm.create_pass_builder(machine, options)
    builder.getModulePassManager().run(module, builder)
    sites = [(fault.name, *span) for fault, span in unit.sites]
    facts = {"work_bytes": unit.work.used, "fired": unit.fired, "sites": sites}
    return json.dumps(facts).encode() + b"\n" + bytes(machine.emit_object(module))
