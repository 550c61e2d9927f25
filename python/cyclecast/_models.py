"""Loading models, calling them and explaining them."""

import os
from collections.abc import Iterator
from functools import cached_property, lru_cache
from typing import Any

from . import _native
from ._data import Struct
from ._results import Columns, Rendered, Result, columns

# The path and the text of each file that was read.
Files = tuple[tuple[str, str], ...]


class Explanation(Result):
    """A model's formula and, if every argument was given, its total and its loop tree."""

    def __init__(self, rendered: Rendered, formula: str) -> None:
        super().__init__(lambda: rendered)
        self.formula = formula
        self.total: int | float | None = self.data.total
        self.unit: str = self.data.unit
        self.tree: Struct | None = self.data.tree

    def columns(self) -> Columns:
        """A row for each loop and cost, outermost first."""

        def rows(level: Struct, depth: int) -> Iterator[dict[str, Any]]:
            kept = ("name", "kind", "entries", "iterations", "own", "inclusive")
            yield {"depth": depth, **{key: level[key] for key in kept}, **(level.place or {})}
            for child in level.children:
                yield from rows(child, depth + 1)

        return columns(rows(self.tree, 0) if self.tree else [])


class Model(_native.Function):
    """A model or a helper. Call it with numbers or with arrays, which broadcast.

    Outside its domain it raises `ValueError`.
    """

    _models: "Models"
    _path: str

    def explain(self, /, *args: Any, **kwargs: Any) -> Explanation:
        """The total, the loop tree and the formula. Leave arguments out for the formula alone."""
        return Explanation(*self._explain(args, kwargs))

    def formula(self, /, *args: Any, **kwargs: Any) -> str:
        """The formula in the arguments that are left out."""
        return self._formula(args, kwargs)

    def __repr__(self) -> str:
        parameters = ", ".join(f"{name}: {ty}" for name, ty in self.parameters.items())
        return f"<Model {self.name}({parameters})>"

    def __reduce__(self) -> tuple[Any, ...]:
        return Models.__getitem__, (self._models, self._path)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Model) and self._identity() == other._identity()

    def __hash__(self) -> int:
        return hash(self.name)

    def _identity(self) -> tuple[str, Files]:
        return self._path, self._models._files


class Models:
    """The models, helpers and constants of a file, as attributes.

    `models["gemm::cycles"]` takes a path, and iterating gives each model.
    """

    def __init__(self, path: str | None, files: Files | None = None) -> None:
        self._path = path
        self._library = _native.Library(path, None if files is None else dict(files))

    def __getitem__(self, name: str) -> Any:
        if (constant := self._library.constant(name)) is not None:
            return constant
        model = Model(self._library, name)
        model._models, model._path = self, name
        vars(model).update(__name__=model.name, __doc__=model.docs)
        return model

    def __getattr__(self, name: str) -> Any:
        try:
            found = self[name]
        except KeyError as error:
            raise AttributeError(*error.args) from None
        vars(self)[name] = found
        return found

    def __iter__(self) -> Iterator[Model]:
        return (self[name] for name in self._library.models())

    def __dir__(self) -> list[str]:
        paths = self._library.models() + self._library.others()
        return sorted({path.rpartition("::")[2] for path in paths})

    def __repr__(self) -> str:
        return self._library.listing().rstrip("\n")

    @cached_property
    def _files(self) -> Files:
        return tuple((str(path), text) for path, text in self._library.files.items())

    def __reduce__(self) -> tuple[Any, ...]:
        return _restored, (self._path, self._files)


# A pool sends the same models with each task.
@lru_cache(maxsize=8)
def _restored(path: str | None, files: Files) -> Models:
    return Models(path, files)


def load(path: str | os.PathLike[str]) -> Models:
    """Loads a `.rs` file with its `mod`s, or a crate's folder. It needs no Rust toolchain."""
    return Models(os.fspath(path))


estimators = Models(None)
