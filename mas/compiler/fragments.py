"""Functions that are only ever called from a kernel.

Numba optimises each function, with all that it calls, and generates its machine code. A kernel is a dozen calls deep,
so that would repeat most of the work a dozen times. A fragment stays unoptimised IR until the kernel is linked.
"""

from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

from numba import types
from numba.core.callconv import ErrorModel, error_models
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.registry import CPUDispatcher

from mas.compiler.explanation import placing_faults


class _IntegerErrors(ErrorModel):
    """Only an integer's division by zero raises. A float's gives infinity or NaN, which a vector can hold."""

    raise_on_fp_zero_division = True

    def fp_zero_division(self, builder: Any, exc_args: Any = None, loc: Any = None) -> bool:
        return exc_args[0].startswith("integer") and super().fp_zero_division(builder, exc_args, loc)


error_models["mas"] = _IntegerErrors

# Without reference counts nothing can be allocated, and nothing stands in the way of vectorising.
OPTIONS = {"_nrt": False, "error_model": "mas", "no_cfunc_wrapper": True}
_FRAGMENT_OPTIONS = {**OPTIONS, "nopython": True, "no_cpython_wrapper": True, "boundscheck": True}


class _Unfinished(JITCodeLibrary):
    codegen = SimpleNamespace(set_env=lambda name, environment: None)

    def add_ir_module(self, module: Any) -> None:
        """LLVM counts x86's gather instructions as cheap, but single loads are quicker."""
        triple, _, features = self._codegen.magic_tuple()
        for function in module.functions if triple.startswith("x86") else ():
            if not function.is_declaration:
                # Past llvmlite's own list of attributes, which lacks this one.
                set.add(function.attributes, f'"target-features"="{features},+prefer-no-gather"')
        super().add_ir_module(module)

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True

    def get_pointer_to_function(self, name: str) -> int:
        return 0


class _FragmentCompiler(Compiler):
    def compile_extra(self, function: Callable[..., Any]) -> Any:
        self.state.library = _Unfinished(self.state.targetctx.codegen(), function.__qualname__)
        with placing_faults(function.__code__):
            return super().compile_extra(function)


class Fragment(CPUDispatcher):
    def __init__(self, function: Callable[..., Any], inlined: bool) -> None:
        options = _FRAGMENT_OPTIONS | {"forceinline": inlined}
        super().__init__(function, targetoptions=options, pipeline_class=_FragmentCompiler)

    def get_call_template(self, arguments: Any, keywords: dict[str, Any]) -> Any:
        """Compiles once for all integers, where Numba would compile again for each constant argument."""
        general = {name: types.unliteral(kind) for name, kind in keywords.items()}
        return super().get_call_template(tuple(map(types.unliteral, arguments)), general)


METHOD_OPTIONS = _FRAGMENT_OPTIONS | {"forceinline": True, "pipeline_class": _FragmentCompiler}
