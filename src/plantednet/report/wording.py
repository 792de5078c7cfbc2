"""What a figure calls a column or a value."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import polars as pl
from matplotlib import rcParams

from plantednet.experiments.results import Results
from plantednet.measures.table import MEASURES
from plantednet.models.table import MODELS
from plantednet.report.tex_text import escaped

# Columns that no catalogue names well: their words, and their symbol.
_NAMES = {
    "n": ("Nodes", "N"),
    "nodes": ("Nodes", "N"),
    "groups": ("Groups found", ""),
    "seconds": ("Time (s)", ""),
    "peak_mb": ("Peak memory (MB)", ""),
    "generation_seconds": ("Time to generate (s)", ""),
}
_MODELS_WORDS = {"m": "Links per new node", "gamma": "Degree exponent"}
_GREEK = {
    "alpha": "α", "beta": "β", "gamma": "γ", "delta": "δ", "epsilon": "ε", "eta": "η", "theta": "θ",
    "lambda": "λ", "mu": "μ", "xi": "ξ", "rho": "ρ", "sigma": "σ", "tau": "τ", "omega": "ω",
}  # fmt: skip
_SIGNS = {"⟨": r"$\langle$", "⟩": r"$\rangle$", "…": r"\ldots{}"}


def short(text: object, limit: int = 36) -> str:
    """On one line. A long name loses its middle, as its end may be "(given k)" or a file."""
    if isinstance(text, float):
        text = f"{text:g}"
    words = "".join(c if c.isprintable() else " " for c in str(text))
    tail = min(limit // 2, 14)
    return words if len(words) <= limit else f"{words[: limit - tail - 1]}…{words[-tail:]}"


def as_text(words: str) -> str:
    """So that Matplotlib, or LaTeX behind it, prints the words as they are."""
    if not rcParams["text.usetex"]:
        return words.replace("$", r"\$")
    tex = escaped(words)
    for sign, command in _SIGNS.items():
        tex = tex.replace(escaped(sign), command)
    return tex


def level_name(value: object, limit: int = 24) -> str:
    if isinstance(value, int) and value >= 10_000:
        return f"{value:,}"
    return "none" if value is None else short(value, limit)


@dataclass(frozen=True)
class Quantity:
    """A column, as an axis shows it."""

    column: str
    words: str
    symbol: str = ""
    log: bool = False
    geometric: bool = False
    """Whether it is the logarithms that are averaged."""
    bounds: tuple[float, float] = (-float("inf"), float("inf"))
    """What no value can pass, and so no interval is drawn beyond."""
    heading: str = ""
    """The legend's, such as the method if the figure has only one."""

    @property
    def label(self) -> str:
        return f"{as_text(self.words)} {self._typeset_symbol()}".strip()

    def equals(self, value: object, by_symbol: bool) -> str:
        """Such as "T = 0.1"."""
        name = as_text(short(self.column.removesuffix("_requested"), 20))
        name = self._typeset_symbol() if self.symbol and by_symbol else name
        return f"{name} = {as_text(level_name(value))}"

    def _typeset_symbol(self) -> str:
        letter, _, index = self.symbol.partition("_")
        return as_text(letter) + (rf"$_\mathrm{{{index}}}$" if index.isalnum() else "")


def quantity(results: Results, column: str, model: object = None) -> Quantity:
    """`model` is that whose options give the symbols."""
    if column in results.scores:
        least = 0 if (results.table.get_column(column, default=pl.Series([0])) >= 0).all() else -1
        return Quantity(column, results.score(column).label, bounds=(least, 1))
    if column in results.measures and column in MEASURES:
        is_also_set = f"{column}_requested" in results.parameters
        return Quantity(column, MEASURES[column].label + ", measured" * is_also_set)
    name = column.removesuffix("_requested")
    is_cost = column in ("seconds", "peak_mb")
    words = short(name.replace("_", " ").strip())
    options: Mapping[str, Any] = MODELS[str(model)].options if model in MODELS else {}
    symbol = options[name].note.symbol.partition(" ")[0] if name in options else ""
    words, symbol = _NAMES.get(
        name, (words[:1].upper() + words[1:] if words[1:] else words, symbol)
    )
    if name in _GREEK or name == symbol:
        words, symbol = _MODELS_WORDS.get(name, "") * (name in options), _GREEK.get(name, name)
    if column == "groups":
        return Quantity(column, words, log=True, bounds=(1, float("inf")))
    return Quantity(column, words, symbol, log=is_cost, geometric=is_cost)
