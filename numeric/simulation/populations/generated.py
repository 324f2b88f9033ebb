"""Generated functions. Each is compiled on its own, and a kernel calls it by its address.

So a new structure of population costs the compilation of its formulas, not that of a kernel.
"""

import hashlib
from typing import Any

import numba
from numba.core import types
from numba.extending import intrinsic

from gamenoise.numeric.compiled.compiling import kernel
from gamenoise.numeric.simulation.populations.functions import NAMESPACE


class Generated:
    """The function `generated` of a source: so many flat arrays of floats, then whole numbers."""

    def __init__(self, source: str, arrays: int, numbers: int) -> None:
        namespace: dict[str, Any] = {**NAMESPACE, "__name__": __name__}
        # Under this file's name, Numba keeps the machine code where it keeps that of the kernels.
        exec(compile(source, __file__, "exec"), namespace)
        dispatcher = kernel(
            namespace["generated"], hashlib.sha256(source.encode()).hexdigest()[:16]
        )
        arguments = (numba.float64[::1],) * arrays + (numba.int64,) * numbers
        dispatcher.compile(arguments)
        self._code = dispatcher.overloads[arguments]
        self.address: int = self._code.library.get_pointer_to_function(
            self._code.fndesc.llvm_func_name
        )


def _type_call(_: Any, address: Any, arguments: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        kinds = [types.unliteral(kind) for kind in arguments]
        kind = context.call_conv.get_function_type(types.none, kinds)
        function = builder.inttoptr(values[0], kind.as_pointer())
        parts = [builder.extract_value(values[1], k) for k in range(len(kinds))]
        context.call_conv.call_function(builder, function, types.none, kinds, parts)

    return types.void(address, arguments), emit


# In compiled code, call(generated.address, tuple of arguments).
call: Any = intrinsic(_type_call)
