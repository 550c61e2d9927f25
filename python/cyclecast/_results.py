"""What every result can do: print, draw itself, and give its data."""

import json
from collections.abc import Callable, Iterable, Mapping
from functools import cached_property
from typing import Any

from ._data import Struct

# A result as JSON, as text and as a page.
Rendered = tuple[str, str, str]
Columns = dict[str, list[Any]]


class Result:
    """A result of the command, whose report is made when it is first needed."""

    def __init__(self, render: Callable[[], Rendered]) -> None:
        self._render = render

    @cached_property
    def _rendered(self) -> Rendered:
        return self._render()

    @cached_property
    def data(self) -> Struct:
        """What the command gives with `--json`."""
        data: Struct = json.loads(self._rendered[0], object_hook=Struct)
        return data

    def html(self) -> str:
        """The page that the command writes with `--html`."""
        return self._rendered[2]

    def __str__(self) -> str:
        return self._rendered[1].rstrip("\n")

    def __repr__(self) -> str:
        return str(self)

    def _repr_html_(self) -> str:
        import html

        # The frame keeps the page's style and script apart from the notebook's.
        return (
            f'<iframe sandbox="allow-scripts" srcdoc="{html.escape(self.html())}" '
            'style="width: 100%; height: 40em; border: 0; resize: vertical"></iframe>'
        )

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_rendered": self._rendered, "_render": None}


def columns(rows: Iterable[Mapping[str, Any]]) -> Columns:
    """Some rows as a column for each key, with `None` where a row lacks it."""
    rows = list(rows)
    names = dict.fromkeys(name for row in rows for name in row)
    return {name: [row.get(name) for row in rows] for name in names}
