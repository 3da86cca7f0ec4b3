"""Large buffers of which little is usually used."""

from __future__ import annotations

import math
import mmap
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

_SMALL_BYTES = 1 << 16


def sparse_zeros(shape: tuple[int, ...], dtype: DTypeLike) -> NDArray[Any]:
    """Zeros whose pages take memory only once they are written to.

    `numpy.zeros` does not promise that: it may reuse freed memory, which it must clear, and it asks for huge pages.
    """
    size = math.prod(shape) * np.dtype(dtype).itemsize
    if size < _SMALL_BYTES:
        return np.zeros(shape, dtype)
    return np.frombuffer(mmap.mmap(-1, size, access=mmap.ACCESS_COPY), dtype).reshape(shape)
