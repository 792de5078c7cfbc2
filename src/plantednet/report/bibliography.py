"""BibTeX for the papers that an experiment's parts come from."""

import re
from collections.abc import Iterable

import polars as pl

from plantednet import references as papers
from plantednet.models.table import MODELS
from plantednet.references import Reference
from plantednet.report.tex_text import escaped

_BASES = {"cm": papers.MOLLOY_1995, "ba": papers.BARABASI_1999, "ev": papers.PONCELA_2008}


def model_papers(name: str, settings: pl.DataFrame) -> list[Reference]:
    """Of LFR's papers, only those whose variant these settings use."""
    if name != "lfr":
        return list(MODELS[name].references) if name in MODELS else []

    def values(column: str) -> list[object]:
        found = settings.get_column(column, default=pl.Series([]))
        return found.drop_nulls().unique(maintain_order=True).to_list()

    used = [papers.LANCICHINETTI_2008]
    if any(values("overlapping_nodes") + values("directed")) or values("weight_mixing"):
        used.append(papers.LANCICHINETTI_2009)
    for base in map(str, values("base")):
        used += [] if base == "cm" else [papers.ORMAN_2010]
        if base in _BASES:
            used.append(_BASES[base])
        elif generated := re.search(r"""model['"]: ['"](\w+)""", base):
            used += model_papers(generated[1], pl.DataFrame())
    return list(dict.fromkeys(used))


def _entry(paper: Reference) -> str:
    # Styles lower a title's capitals, unless braces keep them.
    first, *rest = paper.title.split()
    words = [escaped(first), *(escaped(w) if w.islower() else f"{{{escaped(w)}}}" for w in rest)]
    if paper.venue.startswith("arXiv:"):
        kind, place = "misc", "howpublished"
    elif "Conference" in paper.venue:
        kind, place = "inproceedings", "booktitle"
    else:
        kind, place = "article", "journal"
    fields = {
        "author": escaped(paper.authors),
        "title": " ".join(words),
        place: escaped(paper.venue),
        "volume": escaped(paper.volume),
        "pages": paper.pages.replace("-", "--"),
        "year": paper.year,
        "doi": paper.doi,
    }
    body = "".join(f"  {name} = {{{value}}},\n" for name, value in fields.items() if value)
    return f"@{kind}{{{paper.key},\n{body}}}\n"


def bibtex(cited: Iterable[Reference]) -> str:
    return "\n".join(map(_entry, {paper.key: paper for paper in cited}.values()))
