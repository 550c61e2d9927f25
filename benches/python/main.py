"""Times models from Python, beside the same formulas written by hand.

Run it where a release build of the package is installed. Under `taskset -c 0`, models use one
core, as NumPy does.
"""

import timeit
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

import cyclecast

POINTS = 1_000_000
ROOT = Path(__file__).parents[2]
Array = NDArray[Any]


def scale(rows: Array, vectors: Array) -> Array:
    return 18 + (rows + 5) // 6 * (14 + 7 * vectors)


def gemm(n: Array, tile: Array) -> Array:
    tiles = (n + tile - 1) // tile
    step = np.maximum(tile * tile // 64, 30 + 2 * tile)
    return (tiles * tiles + 131) // 132 * (400 + (n + 31) // 32 * step)


def copy(size: Array, burst: Array) -> Array:
    bursts, rest = np.divmod(size, burst)
    unaligned = np.where(size < burst, 12 + size, 35 + 3 * bursts + rest)
    return np.where(size & 7 == 0, 20 + (size >> 3), unaligned)


def roofline(size: Array, intensity: Array) -> Array:
    return 650.0 + np.maximum(size / 12.8, size * intensity / 512.0)


def cholesky(n: Array, lanes: Array) -> Array:
    pairs = n * (n - 1) // 2
    return 5 * pairs + lanes * (pairs * (n - 2) // 3)


def tree(leaves: Array, fan_in: Array) -> Array:
    total, left = np.zeros_like(leaves), leaves
    while (goes_on := left > 1).any():
        total += goes_on * (30 + left)
        left = (left + fan_in) // (fan_in + 1)
    return total


def seconds(work: Callable[[], object] | str, calls: int, **names: object) -> float:
    """The least time of one call."""
    return min(timeit.repeat(work, number=calls, repeat=31, globals=names)) / calls


def main() -> None:
    models = cyclecast.load(ROOT / "benches/batch/kernels.rs")
    random = np.random.default_rng(1)
    first, second = random.integers(1, 8193, POINTS), random.integers(1, 129, POINTS)
    inputs = {
        "two arrays": (first, second),
        "one array": (first, 24),
        "a grid": (first[:1000, None], second[:1000]),
    }
    print(f"{'ms for a million points':24}{'NumPy':>8}{'model':>8}{'ratio':>7}")
    for by_hand in [scale, gemm, copy, roofline, cholesky, tree]:
        for label, arrays in inputs.items():
            if by_hand is tree:
                arrays = np.broadcast_arrays(*arrays)
            works = [partial(it, *arrays) for it in [by_hand, models[by_hand.__name__]]]
            assert np.array_equal(works[0](), works[1]())
            theirs, ours = (1e3 * seconds(work, 1) for work in works)
            print(f"{by_hand.__name__:10}{label:14}{theirs:8.2f}{ours:8.2f}{theirs / ours:7.1f}")

    kernels = cyclecast.load(ROOT / "samples/python/kernel.rs")
    names = {"models": models, "kernels": kernels, "estimators": cyclecast.estimators}
    print("\nns for one call")
    for call in [
        "scale(12, 10)",
        "models.scale(rows=12, vectors=10)",
        "models.gemm(n=4096, tile=64)",
        "kernels.stream(chip=kernels.SMALL, elements=10**6, tile=256, width='Word')",
        "estimators.block_transpose(input='half', side=16, blocks=40, z=64)",
        "estimators.ctc_alpha(steps=2, symbols=10, final_blank=True)",
    ]:
        print(f"{1e9 * seconds(call, 1000, scale=scale, **names):6.0f}  {call}")


if __name__ == "__main__":
    main()
