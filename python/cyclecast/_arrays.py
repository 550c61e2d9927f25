"""NumPy's side of a call with arrays. Only such a call imports it."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

Shape = tuple[int, ...]
# Values in order, and how many points in a row have each. After the last, they start again.
Column = tuple[NDArray[Any] | list[Any], int]

# For each kind of number, the type that holds all of it.
_WIDEST = {"u": np.uint64, "i": np.int64, "f": np.float64}


def broadcast(named: list[tuple[str, Any]]) -> tuple[Shape, NDArray[np.uint64], list[Column]]:
    """The shape of the result, room for its bits, and the column of each array."""
    arrays = [_array(name, value) for name, value in named]
    try:
        shape = np.broadcast_shapes(*(array.shape for array in arrays))
    except ValueError:
        shapes = (f"`{name}` is {it.shape}" for (name, _), it in zip(named, arrays, strict=True))
        raise ValueError(f"the arrays do not broadcast: {', '.join(shapes)}") from None
    return shape, np.empty(math.prod(shape), np.uint64), [_column(it, shape) for it in arrays]


def _array(name: str, value: Any) -> NDArray[Any]:
    if isinstance(value, np.ndarray) and np.any(getattr(value, "mask", False)):
        raise ValueError(f"`{name}`: some values are masked")
    array = np.asarray(value)
    # NumPy rounds the integers of a list that no one type holds, and joins others with texts.
    is_inexact = isinstance(value, list | tuple | range) and array.dtype.kind not in "iu"
    return np.array(value, dtype=object) if is_inexact else array


def _column(array: NDArray[Any], shape: Shape) -> Column:
    """Leaves out the leading and trailing axes that the array does not vary along."""
    whole = np.broadcast_to(array, shape)
    varying = [axis for axis, size in enumerate(shape) if size != 1 and whole.strides[axis] != 0]
    first, end = (varying[0], varying[-1] + 1) if varying else (0, 0)
    kept = tuple(slice(None if first <= axis < end else 1) for axis in range(len(shape)))
    run, widest = math.prod(shape[end:]), _WIDEST.get(array.dtype.kind)
    if widest is None:
        return whole[kept].ravel().tolist(), run
    return np.require(whole[kept], widest, ["C", "A"]).ravel(), run


def index(point: int, shape: Shape) -> list[int]:
    """The index of a point that is counted in C order."""
    return [int(it) for it in np.unravel_index(point, shape)]


def result(
    bits: NDArray[np.uint64], shape: Shape, dtype: str, refused: NDArray[np.uintp] | None
) -> NDArray[Any]:
    """The values that some bits stand for, masked if the refused points are given."""
    values: NDArray[Any] = (bits != 0 if dtype == "bool" else bits.view(dtype)).reshape(shape)
    if refused is None:
        return values
    mask = np.zeros(bits.size, bool)
    mask[refused] = True
    return np.ma.MaskedArray(values, mask.reshape(shape))
