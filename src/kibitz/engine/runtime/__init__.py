"""Native code at work: the layout of a state, compiling and loading, and calls from kernels."""

from kibitz.engine.runtime._layout import Field, Layout, bit_set
from kibitz.engine.runtime._pools import find_pools
from kibitz.engine.runtime._positions import Buffer

__all__ = ["Buffer", "Field", "Layout", "bit_set", "find_pools"]
