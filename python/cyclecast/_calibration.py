"""Fitting a model to measurements."""

import os
from collections.abc import Iterable, Mapping
from typing import Any

from . import _native
from ._data import Struct, json_lines
from ._models import Model
from ._results import Columns, Result, columns


class Calibration(Result):
    """The fitted costs, and the change to the source as a `diff`.

    `success` says whether the model is right, or will be with the diff. `before` and `after` are
    its errors, and `parameters` has the values of what `fit` named.
    """

    def __init__(self, found: _native.Calibration) -> None:
        super().__init__(found.render)
        self._found: _native.Calibration | None = found
        self.success = found.is_success()
        self.diff: str = self.data.diff
        self.costs: list[Struct] = self.data.costs
        self.parameters: dict[str, float | None] = self.data.get("parameters", {})
        self.before: Struct = self.data.before
        self.after: Struct = self.data.after

    def predict(self, /, *args: Any, **kwargs: Any) -> int | float:
        """The model's value with the fitted costs."""
        if self._found is None:
            raise ValueError("a calibration that was pickled cannot predict: apply its diff")
        return self._found.predict(args, kwargs)

    def columns(self) -> Columns:
        """A row for each cost, with its old and its new value."""
        return columns(self.costs)

    def __getstate__(self) -> dict[str, Any]:
        return {**super().__getstate__(), "_found": None}


def calibrate(
    model: Model,
    rows: Any,
    /,
    *,
    fit: str | Iterable[str] = (),
    fix: str | Iterable[str] | Mapping[str, float | None] = (),
    set: Mapping[str, Any] | None = None,
    **values: Any,
) -> Calibration:
    """Fits a model's costs to measurements.

    Args:
        model: The model.
        rows: The path of a CSV or JSON Lines file, a dict of columns, a data frame or a list of
            dicts. Each row has the parameters, and `cycles`, `measured` or the model's unit.
        fit: Parameters, fields or constants to fit, such as a bandwidth.
        fix: Costs to hold at their old values, or a dict of their new ones.
        set: Values that serve where a row has none. Other keywords are added to them.
    """
    if isinstance(rows, str | os.PathLike):
        # This raises the usual error for a file that is not there.
        os.stat(rows)
        source: str | tuple[str, str] = os.fspath(rows)
    else:
        source = ("rows", json_lines(rows))
    held = fix if isinstance(fix, Mapping) else dict.fromkeys(_names(fix))
    known = {**(set or {}), **values}
    library = model._models._library
    return Calibration(
        _native.Calibration(model, library, source, known, list(held.items()), _names(fit))
    )


def _names(names: str | Iterable[str]) -> list[str]:
    return [names] if isinstance(names, str) else list(names)
