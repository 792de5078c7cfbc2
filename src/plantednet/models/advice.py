"""Advice that is true: a refusal names only values with which the model has just been run.

The code that refuses knows one constraint, and a change that meets it may break the next. So it
only proposes changes. They are tried here, on the whole request and on several seeds.
"""

from collections import deque
from collections.abc import Callable
from typing import Any

from plantednet.errors import InputError
from plantednet.models.recipe import Recipe

Change = dict[str, Any]
"""New values for options. None leaves an option out."""

# Work is counted, not timed, so that a request always gets the same message. See `Recipe.work`.
_WORK = 3e8
_WORK_FOR_SEEDS = 2e7
_MOST_SEEDS = 30
_MOST_PROPOSALS = 30
_MOST_ADVICE = 2
_NEVER_DROPPED = ("n", "base", "degrees", "directed", "seed", "threads")


class InfeasibleError(InputError):
    """A request that cannot be met, and changes that may help, the mildest first."""

    def __init__(self, cause: str, *proposals: Change) -> None:
        super().__init__(cause)
        self.proposals = proposals


class _Search:
    def __init__(self, plan: Callable[[Change], Recipe], options: Change) -> None:
        self.plan, self.options = plan, options
        self.work_left = _WORK
        self.untested: list[Change] = []
        """Changes that pass the checks, but would take too long to try."""
        self.too_large = False

    def _changed(self, change: Change) -> Change:
        return {name: value for name, value in (self.options | change).items() if value is not None}

    def _effective(self, change: Change) -> Change:
        return {
            name: value
            for name, value in change.items()
            # The option may be an array, which has no plain equality.
            if not isinstance(old := self.options.get(name), int | float | None) or old != value
        }

    def _tried(self, change: Change) -> Change:
        """The change as it is to be printed, or else the error that it meets."""
        # A default is spelled out first, as giving one may move the others.
        defaults = self.plan(self._changed(change)).parameters
        change = self._effective(
            {k: defaults.get(k) if v is None else v for k, v in change.items()}
        )
        recipe = self.plan(self._changed(change))
        if recipe.trial_run is None:
            return change
        if recipe.work > self.work_left:
            self.untested += [change] if change and change not in self.untested else []
            self.too_large |= recipe.work > _WORK / 2
            raise InputError("It would take too long.")
        count = int(min(_MOST_SEEDS, max(2, _WORK_FOR_SEEDS / recipe.work)))
        own = [] if self.options.get("seed") is None else [int(self.options["seed"])]
        for seed in *own, *range(count):
            self.work_left -= recipe.work
            try:
                recipe.trial_run(seed)
            except InputError:
                self.work_left -= recipe.work  # Giving up takes several attempts.
                raise
            if recipe.work > self.work_left:
                break
        return change

    def follow(self, proposals: tuple[Change, ...]) -> list[Change]:
        """Try the proposals, and then each together with those of the refusal that it meets."""
        waiting, seen, found = deque(proposals), list[Change]([{}]), list[Change]()
        while waiting and len(seen) <= _MOST_PROPOSALS and len(self.untested) < _MOST_ADVICE:
            change = self._effective(waiting.popleft())
            if change in seen or any(known.keys() <= change.keys() for known in found):
                continue
            seen.append(change)
            try:
                found.append(self._tried(change))
            except InfeasibleError as error:
                waiting += [] if found else [change | more for more in error.proposals]
            except InputError:
                continue
            if len(found) == _MOST_ADVICE or (found and self.work_left < _WORK / 2):
                break
        return found

    def from_defaults(self) -> list[Change]:
        """Leave out every option, and put back those that do no harm."""
        self.work_left = _WORK
        names = [k for k, v in self.options.items() if v is not None and k not in _NEVER_DROPPED]
        dropped, found = dict.fromkeys(names), []
        for name in None, *names:
            fewer = {other: None for other in dropped if other != name}
            try:
                found, dropped = [self._tried(fewer)], fewer
            except InputError:
                continue
        return [change for change in found if change]


def _listed(words: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def _worded(change: Change) -> str:
    given = _listed([f"{name}={value!r}" for name, value in change.items() if value is not None])
    dropped = _listed([name for name, value in change.items() if value is None])
    return ", and ".join(
        filter(None, [given and f"with {given}", dropped and f"without {dropped}"])
    )


def advised(
    error: InfeasibleError, model: str, plan: Callable[[Change], Recipe], options: Change
) -> InputError:
    """The refusal of `options`, with the changes to them that proved to work."""
    search = _Search(plan, options)
    found = search.follow(error.proposals)
    untested = search.untested.copy()
    if not (found or search.too_large):
        found = search.from_defaults()
    if found:
        return InputError(f"{error} {model} works {'. It also works '.join(map(_worded, found))}.")
    if untested:
        return InputError(
            f"{error} The network is too large to test a remedy quickly. This may not be enough, "
            f"but try it {', or '.join(map(_worded, untested))}."
        )
    return InputError(f"{error} No remedy was found with these nodes and this base.")
