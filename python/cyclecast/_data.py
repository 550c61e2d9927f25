"""Python's own kinds of data, as the native module takes them."""

import enum
import json
import math
from collections.abc import Iterable, Mapping, Sized
from collections.abc import Set as AbstractSet
from typing import Any


class Struct(dict[str, Any]):
    """A Rust struct: a dict whose fields can also be read as attributes."""

    __slots__ = ()

    def __getattr__(self, name: str) -> Any:
        if name not in self:
            raise AttributeError(f"there is no field `{name}`: it has {', '.join(self)}")
        return self[name]


def is_array(value: object) -> bool:
    """Whether a value holds several of one kind, as a list or a NumPy array does."""
    is_sized = isinstance(value, Sized) and getattr(value, "ndim", 1) > 0
    return is_sized and not isinstance(value, Mapping | AbstractSet | bytes | enum.Enum)


def fields(value: Any) -> dict[str, Any] | None:
    """The fields of a mapping, a named tuple or a dataclass."""
    if isinstance(value, Mapping):
        return dict(value)
    names = getattr(value, "_fields", None) or getattr(value, "__dataclass_fields__", None)
    return {name: getattr(value, name) for name in names} if names else None


def _plain(value: Any) -> Any:
    """A value as JSON can hold it. What a data frame has for a missing one is `None`."""
    if isinstance(value, enum.Enum):
        return value.name
    if isinstance(value, float):
        return None if math.isnan(value) else float(value)
    if value is None or isinstance(value, int | str):
        return value
    if hasattr(value, "tolist"):
        return _plain(value.tolist())
    if (named := fields(value)) is not None:
        return {str(name): _plain(part) for name, part in named.items()}
    if isinstance(value, Iterable):
        return [_plain(item) for item in value]
    return None if type(value).__name__ == "NAType" else str(value)


def written(value: object) -> str:
    """A value as the command would take it."""
    plain = _plain(value)
    return plain if isinstance(plain, str) else json.dumps(plain, ensure_ascii=False)


def json_lines(table: Any) -> str:
    """A dict of columns, a data frame or a list of rows, as JSON Lines."""
    names = table.keys() if isinstance(table, Mapping) else getattr(table, "columns", None)
    if names is None:
        return "\n".join(map(written, table))
    columns = {str(name): _plain(table[name]) for name in names}
    if len(columns) < len(names):
        raise ValueError("two columns have the same name")
    lengths = {len(it) if isinstance(it, list) else None for it in columns.values()}
    if len(lengths) > 1 or None in lengths:
        raise ValueError("each column must have one value for each row")
    rows = zip(*columns.values(), strict=True)
    return "\n".join(json.dumps(dict(zip(columns, row, strict=True))) for row in rows)
