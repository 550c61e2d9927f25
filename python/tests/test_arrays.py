"""Calls with arrays."""

import numpy as np
import pandas as pd
import pytest

from cyclecast import Models

SHAPES = [(), (1,), (5,), (4, 1), (4, 5), (3, 1, 1), (3, 1, 5), (1, 4, 1), (0, 1, 1, 1)]


@pytest.mark.parametrize("first", SHAPES)
@pytest.mark.parametrize("second", SHAPES[1:])
def test_arrays_broadcast_as_in_numpy(
    kernels: Models, first: tuple[int, ...], second: tuple[int, ...]
) -> None:
    random = np.random.default_rng(1)
    rows, vectors = random.integers(0, 999, first), random.integers(1, 99, second)
    found = kernels.scale(rows=rows, vectors=vectors)
    assert found.dtype == np.uint64
    assert np.array_equal(found, 18 + -(-rows // 6) * (14 + 7 * vectors))


def test_any_layout_and_type_of_integers_will_do(models: Models) -> None:
    grid = np.arange(6000).reshape(60, 100)
    unaligned = np.frombuffer(b"\0" + grid.tobytes(), grid.dtype, offset=1)
    layouts = [grid.T, grid[::-2, ::3], np.broadcast_to(grid[0], (7, 100)), unaligned]
    typed = [grid.astype(dtype) for dtype in ["i2", "u4", ">i8", "u8", object]]
    for array in [*layouts, *typed, pd.Series([3, 4]), range(5), (1, 2), []]:
        assert np.array_equal(models.identity(array), np.asarray(array))


def test_floats_are_those_of_single_calls(models: Models) -> None:
    sizes, rates = np.arange(1, 2000) ** 3, np.linspace(0.1, 9, 1999)
    pairs = zip(sizes, rates, strict=True)
    assert models.transfer(sizes, 7, rates).tolist() == [models.transfer(a, 7, b) for a, b in pairs]
    assert models.transfer(8, 0, np.array([1, 2])).tolist() == [8.0, 4.0]
    assert models.is_aligned(np.array([3, 4])).tolist() == [False, True]


def test_fields_variants_and_structs_vary(kernels: Models) -> None:
    def stream(**values: object) -> object:
        return kernels.stream(**{"chip": "SMALL", "width": "Word"} | values, elements=9999, tile=64)

    chips = [kernels.SMALL | {"cores": cores} for cores in [1, 2]]
    expected = [stream(chip=chip) for chip in chips]
    assert np.array_equal(stream(cores=[1, 2]), expected)
    assert np.array_equal(stream(chip=chips), expected)
    assert np.array_equal(stream(chip=kernels.SMALL | {"cores": np.array([1, 2])}), expected)
    assert np.array_equal(stream(chip=chips, cores=2), [expected[1]] * 2)
    assert np.array_equal(stream(width=["Byte", "Word"]), [stream(width="Byte"), stream()])


def test_a_point_outside_the_domain_raises_or_is_masked(kernels: Models) -> None:
    vectors = np.array([[10, 10], [0, 10]])
    with pytest.raises(ValueError, match=r"a row needs a vector .*, at index \[1, 0\]"):
        kernels.scale(12, vectors)
    assert kernels.scale.checked(12, vectors).tolist() == [[186, 186], [None, 186]]
    with pytest.raises(ValueError, match="does not fit"):
        kernels.scale.checked(12, -vectors)


def test_arrays_that_cannot_be_used(kernels: Models) -> None:
    with pytest.raises(ValueError, match=r"`rows` is \(2,\), `vectors` is \(3,\)"):
        kernels.scale([1, 2], [1, 2, 3])
    with pytest.raises(ValueError, match="masked"):
        kernels.scale(np.ma.array([1, 2], mask=[0, 1]), 1)
    with pytest.raises(TypeError, match="give one value"):
        kernels.scale.explain([1, 2], 1)
