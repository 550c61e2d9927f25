"""An autotuner that times only the configurations that a model finds promising."""

from collections.abc import Callable
from pathlib import Path

import numpy as np

import cyclecast

ELEMENTS = 1_000_000
TILES = np.arange(16, 16_385, 16)
CORES = np.arange(1, 9)

models = cyclecast.load(Path(__file__).with_name("kernel.rs"))


def tune(measure: Callable[[int, int], float], trials: int = 8) -> tuple[int, int]:
    """The tile and the cores that measure best, of the few that the model puts first."""
    # `checked` masks the configurations whose tiles do not fit the scratch memory.
    predicted = models.stream.checked(
        chip={**models.SMALL, "cores": CORES}, elements=ELEMENTS, tile=TILES[:, None], width="Word"
    )
    first = predicted.argsort(axis=None, kind="stable")[: min(trials, predicted.count())]
    rows, columns = np.unravel_index(first, predicted.shape)
    candidates = zip(TILES[rows].tolist(), CORES[columns].tolist(), strict=True)
    return min(candidates, key=lambda candidate: measure(*candidate))


def run_kernel(tile: int, cores: int) -> float:
    """Stands in for compiling and timing a kernel. It has a penalty that the model lacks."""
    cycles = models.stream(models.SMALL, ELEMENTS, tile, "Word", cores=cores)
    return float(cycles) * (1.0 if tile % 64 == 0 else 1.05)


if __name__ == "__main__":
    tile, cores = tune(run_kernel)
    print(f"tile={tile} cores={cores}, after timing 8 of {TILES.size * CORES.size} configurations")
