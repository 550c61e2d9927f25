"""Exact plans."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import timedelta
from functools import partial
from typing import Any, Literal, overload

from . import _native
from ._models import Model
from ._results import Columns, Result, columns

Cost = int | float


class Plan(Result, Mapping[str, Any]):
    """The value of each variable, by its name.

    `cost` has the value of each objective. `optimal` says whether the search was complete. If it
    was not, `gaps` says by how much a plan that it did not see may be better.
    """

    def __init__(
        self, ranking: _native.Ranking, place: int, line: "_native._Line", varied: Sequence[str]
    ) -> None:
        super().__init__(partial(ranking.render, place))
        variables, cost, gaps = line
        self._variables, self._varied = dict(variables), varied
        self.objectives = ranking.objectives()
        self.cost: list[Cost] = cost
        self.optimal = gaps is None
        self.gaps: list[Cost] = gaps or [0] * len(cost)

    def __getitem__(self, name: str) -> Any:
        # A field goes by its own name where that is clear, but may have been varied by its path.
        is_path = name in self._varied and name not in self._variables
        return self._variables[name.rpartition(".")[2] if is_path else name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._variables)

    def __len__(self) -> int:
        return len(self._variables)

    def __repr__(self) -> str:
        variables = " ".join(f"{name}={value}" for name, value in self.items())
        costs = zip(self.objectives, self.cost, strict=True)
        verdict = "optimal" if self.optimal else f"within {self.gaps[0]} of the optimum"
        return f"<Plan {variables}: {', '.join(f'{name} {it}' for name, it in costs)}, {verdict}>"

    def _row(self) -> dict[str, Any]:
        row = dict(self)
        for name, cost in zip(self.objectives, self.cost, strict=True):
            while name in row:
                name += "_cost"
            row[name] = cost
        return row

    def columns(self) -> Columns:
        """One row, with the variables and then the objectives."""
        return columns([self._row()])


class Ranking(Result, Sequence[Plan]):
    """The best plans or the Pareto front, the least first."""

    def __init__(self, ranking: _native.Ranking, varied: Sequence[str]) -> None:
        super().__init__(partial(ranking.render, None))
        lines = enumerate(ranking.plans())
        self._plans = [Plan(ranking, place, line, varied) for place, line in lines]
        self.optimal = self._plans[0].optimal

    @overload
    def __getitem__(self, place: int) -> Plan: ...
    @overload
    def __getitem__(self, place: slice) -> list[Plan]: ...
    def __getitem__(self, place: int | slice) -> Plan | list[Plan]:
        return self._plans[place]

    def __len__(self) -> int:
        return len(self._plans)

    def columns(self) -> Columns:
        """A row for each plan, with the variables and then the objectives."""
        return columns(plan._row() for plan in self._plans)


@overload
def plan(goal: Model | str, /, *, top: int, **others: Any) -> Ranking: ...
@overload
def plan(goal: Model | str, /, *, pareto: Literal[True], **others: Any) -> Ranking: ...
@overload
def plan(goal: Model | str, /, **others: Any) -> Plan: ...
def plan(
    goal: Model | str,
    /,
    *,
    then: Model | Iterable[Model] = (),
    limit: Mapping[Model, Cost] | None = None,
    set: Mapping[str, Any] | None = None,
    vary: Mapping[str, Iterable[Any] | str] | None = None,
    pin: Mapping[str, Any] | None = None,
    top: int | None = None,
    pareto: bool = False,
    budget: float | None = None,
    poplibs: bool = False,
    **fields: Any,
) -> Plan | Ranking:
    """Finds the arguments for which a model is least, or plans a built-in problem by its name.

    Args:
        goal: The model to minimise, or a problem such as `"matmul"`.
        then: Models that break ties, in order.
        limit: The most that each of some models may be.
        set: The values of parameters, or the fields of a layer. Other keywords are added to them.
        vary: The values that each free parameter may take, or a text such as `"all"`.
        pin: Variables to hold at one value.
        top: Gives a ranking of this many plans.
        pareto: Gives a ranking of every plan that no other beats on all objectives.
        budget: The seconds after which it stops, with the best plan so far.
        poplibs: Gives PopLibs' own numbers, also where they are wrong.

    Raises:
        NoPlanError: Nothing fits. The message says what binds.
    """
    known = [*(set or {}).items(), *fields.items()]
    others = [then] if isinstance(then, Model) else list(then)
    if pareto and top is not None:
        raise ValueError("give either `top` or `pareto`")
    if budget is not None and not budget >= 0:
        raise ValueError("`budget` is not a number of seconds from 0 up")
    if isinstance(goal, str):
        if others or limit or vary:
            raise ValueError(f"`{goal}` has its own objectives, limits and variables")
        search = _native.Search.of_problem(goal, known, poplibs)
    else:
        if pareto and not others:
            raise ValueError("`pareto` needs a second objective: add `then`")
        limits, free = list((limit or {}).items()), list((vary or {}).items())
        search = _native.Search.of_models(goal, others, limits, known, free, poplibs)
    count = None if pareto else 1 if top is None else max(top, 0)
    seconds = None if budget is None else timedelta(seconds=budget)
    ranking = Ranking(search.run(count, list((pin or {}).items()), seconds), list(vary or {}))
    return ranking if pareto or top is not None else ranking[0]
