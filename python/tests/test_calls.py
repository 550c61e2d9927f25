"""Loading, and calls with single values."""

import dataclasses
import enum
import multiprocessing
import pickle
import shutil
from pathlib import Path

import numpy as np
import pytest

import cyclecast
from cyclecast import Models, estimators

STREAM = 977 * (200 + 80 + 128)


def test_a_call_takes_keywords_or_positions(kernels: Models) -> None:
    assert kernels.scale(rows=12, vectors=10) == kernels.scale(12, vectors=np.int8(10)) == 186
    assert type(kernels.scale(12, 10)) is int
    assert kernels.size("word") == 4
    assert repr(kernels.scale) == "<Model scale(rows: u32, vectors: u32)>"
    assert kernels.scale.__doc__ == "Scales each row of a matrix."
    assert [model.name for model in kernels] == ["scale", "buffers", "stream"]
    assert {"SMALL", "scale", "size"} <= set(dir(kernels))


def test_a_struct_has_many_forms(kernels: Models) -> None:
    fields = {"scratch_bytes": 65_536, "cores": 4, "bytes_per_cycle": 12.8}
    chip = dataclasses.make_dataclass("Chip", fields)(**fields)
    width = enum.Enum("Width", ["Byte", "Word"]).Word
    for form in [kernels.SMALL, "SMALL", fields, chip]:
        assert kernels.stream(chip=form, elements=10**6, tile=256, width=width) == STREAM
    assert kernels.SMALL.cores == 4
    one_core = kernels.stream(cores=1, chip=kernels.SMALL, elements=10**6, tile=256, width="Word")
    assert one_core == 3907 * 408


def test_lists_tuples_and_floats(models: Models) -> None:
    layers = [{"size": 3, "is_dense": True}, {"is_dense": False, "size": 5}]
    assert models.network(layers, (1, 2), 10) == 10 * (6 * 2 + 8)
    assert models.transfer(bytes=100, latency=5, rate=8) == 17.5
    assert models.is_aligned(8) is True


def test_the_estimators_default_to_the_commands_target() -> None:
    values = {"input": "half", "side": 16, "blocks": 40, "z": 64}
    assert estimators.block_transpose(**values) == 16308
    assert estimators.block_transpose(target=estimators.MK2, **values) == 16308
    assert estimators.block_transpose(workers=1, **values) != 16308
    assert estimators.ctc_alpha(steps=2, symbols=10, final_blank=True) == 897


def test_fields_as_keywords_make_a_struct() -> None:
    fields = {"steps": 1, "symbols": 10, "final_blank": True}
    assert estimators.ctc_alpha(**fields) == estimators.ctc_alpha(fields) == 457
    assert estimators.ctc_alpha({**fields, "steps": 9}, steps=1) == 457
    with pytest.raises(TypeError, match="final_blank"):
        estimators.ctc_alpha(steps=1, symbols=10)


def test_outside_the_domain(kernels: Models) -> None:
    with pytest.raises(
        ValueError, match=r"two tiles of 40000 bytes do not fit \(.*kernel.rs:\d+\)"
    ):
        kernels.stream("SMALL", 1, 10_000, "Word")
    assert kernels.scale.checked(12, 0) is None
    assert kernels.scale.checked(12, 10) == 186


@pytest.mark.parametrize("many", [False, True])
@pytest.mark.parametrize(
    ("model", "value", "error"),
    [
        ("identity", -1, ValueError),
        ("identity", np.int64(-1), ValueError),
        ("identity", 2**64, ValueError),
        ("identity", 10**50, ValueError),
        ("identity", 2.0, TypeError),
        ("identity", np.float32(2.5), TypeError),
        ("identity", None, TypeError),
        ("narrow", 256, ValueError),
        ("narrow", np.uint64(256), ValueError),
    ],
)
def test_no_number_wraps_or_truncates(
    models: Models, model: str, value: object, error: type[Exception], many: bool
) -> None:
    for given in [np.array([value] * 3), [1] * 2000 + [value]] if many else [value]:
        with pytest.raises(error, match=r"`n`: `.*` does not fit `u(8|64)`"):
            models[model](n=given)


def test_the_largest_numbers_are_exact(models: Models) -> None:
    assert models.identity(2**64 - 1) == 2**64 - 1
    assert models.identity([1, 2**64 - 1]).tolist() == [1, 2**64 - 1]
    with pytest.raises(ValueError, match="does not fit `f64`"):
        models.transfer(1, 1, 2**53 + 1)


def test_wrong_names(kernels: Models) -> None:
    with pytest.raises(TypeError, match="no parameter `row`: did you mean `rows`"):
        kernels.scale(row=1, vectors=1)
    with pytest.raises(TypeError, match="needs a value for `vectors: u32`"):
        kernels.scale(rows=1)
    with pytest.raises(TypeError, match="`rows` is given twice"):
        kernels.scale(1, 1, rows=1)
    with pytest.raises(TypeError, match="at most 2 arguments"):
        kernels.scale(1, 1, 1)
    with pytest.raises(TypeError, match=r"needs a value for `chip\.bytes_per_cycle"):
        kernels.stream({"cores": 1}, 1, 1, "Word")
    with pytest.raises(ValueError, match="`Wide` is not a Width"):
        kernels.buffers(1, "Wide")
    with pytest.raises(AttributeError, match="did you mean `scale`"):
        _ = kernels.scael


def test_what_cannot_be_loaded(models: Models, tmp_path: Path) -> None:
    with pytest.raises(cyclecast.LoadError, match="opaque"):
        _ = models.secretive
    with pytest.raises(FileNotFoundError):
        cyclecast.load(tmp_path / "wrong.rs")
    (tmp_path / "wrong.rs").write_text("#[cyclecast::model]\nfn f() -> u64 { cost!(n); }")
    with pytest.raises(cyclecast.LoadError, match=r"wrong\.rs:2:23"):
        cyclecast.load(tmp_path / "wrong.rs")


def test_models_pickle_without_their_files(tmp_path: Path) -> None:
    (tmp_path / "src").mkdir()
    (tmp_path / "Cargo.toml").write_text('[package]\nname = "kernels"\n')
    (tmp_path / "src/lib.rs").write_text("mod kernel;")
    shutil.copy("samples/python/kernel.rs", tmp_path / "src")
    kernels = cyclecast.load(tmp_path)
    shutil.rmtree(tmp_path)
    assert pickle.loads(pickle.dumps(kernels.scale)) == kernels.scale
    assert pickle.loads(pickle.dumps(kernels))["kernel::scale"](12, 10) == 186
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        assert pool.starmap(kernels.stream, [(kernels.SMALL, 10**6, 256, "Word")]) == [STREAM]
        assert pool.apply(kernels.scale.checked, (12, 0)) is None
        assert pool.apply(kernels.scale.explain, (12, 10)).total == 186
        assert pool.apply(estimators.ctc_alpha, [(2, 10, True)]) == 897
