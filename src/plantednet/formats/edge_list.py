"""Edge lists as text, where ids are names."""

import re
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl

from plantednet.convert import from_edges, noted
from plantednet.errors import InputError
from plantednet.formats import text
from plantednet.formats.options import ReadOptions
from plantednet.formats.text import Rows, is_number, plain_word
from plantednet.network import Network
from plantednet.support.arrays import Array

_ID = r"(?:node|vertex)?(?:id|name)?"
_SOURCE = re.compile(
    rf"(?:source|src|from|start|sender|origin|ego|tail){_ID}|(?:node|vertex|id)[1a]|v1"
)
_TARGET = re.compile(
    rf"(?:target|dst|dest|destination|tgt|to|end|receiver|alter|head){_ID}|(?:node|vertex|id)[2b]|v2"
)
_WEIGHT = re.compile(r"(?:edge)?weights?|w|value|strength|count")
_TITLE_LINES = 20
_SAY_WHICH = "Say whether it is a header with --header or --no-header (header= in Python)."


def _named_columns(titles: list[str]) -> tuple[int, int, int | None] | None:
    """The positions of the source, the target and the weight, if the titles tell them."""
    source, target = _find(_SOURCE, titles), _find(_TARGET, titles)
    return None if source is None or target is None else (source, target, _find(_WEIGHT, titles))


def column_roles(titles: list[str]) -> tuple[int, int, int | None]:
    weight = _find(_WEIGHT, titles[2:])
    return _named_columns(titles) or (0, 1, None if weight is None else weight + 2)


def _find(pattern: re.Pattern[str], titles: list[str]) -> int | None:
    return next((i for i, title in enumerate(titles) if pattern.fullmatch(plain_word(title))), None)


def read_text(path: Path, options: ReadOptions) -> Network:
    options.refuse_attribute()
    content = text.read_text(path)
    keys: set[str] = set()
    if "{" in content:  # networkx writes each edge's attributes as a Python dict.
        content = re.sub(
            r"(?m)([ \t,;])\{('.*)?\}$", lambda match: _weight_of(match, keys), content
        )
    rows = text.read_rows(content)
    del content
    if keys := keys - {"weight"}:
        rows.notes.append(f"Ignored the edge attributes {', '.join(sorted(keys))}.")
    titles = _take_header(rows, options.header) or _commented_header(rows)
    if rows.frame.is_empty():
        raise InputError("it holds no edges. Each line needs two nodes.")
    widths = rows.frame["fields"].list.len()
    rows.refuse(widths < 2, "has one field. Each line needs two nodes.")
    width = len(titles) or int(widths.head(1000).mode().min())  # type: ignore[arg-type]
    source, target, weight = column_roles(titles)
    if not titles and width == 3 and is_number(rows.head(1)[0][-1]):
        weight = 2
        rows.notes.append("Read the third column as weights.")
    if width > 3 and width - len(rows.frame) in (0, 1) and not _named_columns(titles):
        raise InputError(
            "it is a square table, not a list of edges. Save a matrix as .mtx or .mat."
        )
    irregular = widths > width if titles else widths != width
    rows.refuse(irregular, f"does not have {width} fields, as other lines do.")
    ends = pl.concat([rows.column(source), rows.column(target)])
    _refuse_by_end(rows, ends.is_null() | (ends == ""), "has an empty node.")
    ids = text.as_ids(ends)
    if ids.dtype == pl.String:
        _refuse_doubtful_words(rows, ends, settled=bool(titles) or options.header is not None)
        if not titles and width > 2 and weight is None:
            remedy = "Put quotes round names with spaces, or add a header with source and target."
            rows.refuse(widths > 2, f"has over two words. {remedy}")
    elif not titles and options.header is None:
        _refuse_counts(rows, ids)
    used = {source, target, weight}
    ignored = [titles[i] if titles else str(i + 1) for i in range(width) if i not in used]
    if ignored:
        rows.notes.append(f"Ignored the columns {', '.join(ignored)}.")
    weights = None if weight is None else _weights(rows, rows.column(weight))
    network = from_named_ends(ids, weights, options.directed)
    if ids.dtype == pl.String and network.names is not None:
        names = series(network.names)
        alike = names.filter(
            names.str.normalize("NFKC").str.to_lowercase().str.strip_chars_end(".").is_duplicated()
        )
        if len(alike):
            rows.notes.append(
                f"Kept apart {len(alike)} names that look alike, such as {alike[0]!r}."
            )
    return noted(network, *rows.notes)


def _weight_of(attributes: re.Match[str], keys: set[str]) -> str:
    keys.update(re.findall(r"'(\w+)': ", attributes[0]))
    weight = re.search(r"'weight': (?:np\.\w+\()?([^,)}]+)", attributes[0])
    return attributes[1] + weight[1] if weight else ""


def _commented_header(rows: Rows) -> list[str]:
    """The titles in the last comment above the data, as in SNAP's files."""
    for line in rows.comments["text"].head(_TITLE_LINES).reverse():
        titles = re.split(r"[\s,;]+", line.strip("#%/ \t"))
        if _named_columns(titles) and [len(fields) for fields in rows.head(1)] == [len(titles)]:
            return titles
    return []


def _refuse_counts(rows: Rows, ids: pl.Series) -> None:
    count = len(rows.frame)
    if count > 8 and ids[count] == count - 1:
        others = pl.concat([ids[1:count], ids[count + 1 :]])
        if others.n_unique() <= ids[0] and not others.is_in([ids[count]]).any():
            first = pl.int_range(count, eager=True) == 0
            rows.refuse(first, f"may be the numbers of nodes and edges. {_SAY_WHICH}")


def _refuse_by_end(rows: Rows, mask: pl.Series, problem: str) -> None:
    count = len(rows.frame)
    rows.refuse(mask.head(count) | mask.tail(count), problem)


def _take_header(rows: Rows, header: bool | None) -> list[str]:
    """Remove the title and the header from the rows, and return the columns' titles."""
    if header is False or rows.frame.is_empty():
        return []
    head = rows.head(3 * _TITLE_LINES)
    top = head[:_TITLE_LINES]
    position = next((i for i, fields in enumerate(top) if _named_columns(fields)), None)
    if position is not None and any(_is_numeric_edge(fields) for fields in top[:position]):
        position = None
    if position is None:
        body = head[len(head) // 2 :]
        width = Counter(map(len, body)).most_common(1)[0][0]
        numeric = [i for i in range(width) if all(is_number(f[i]) for f in body if len(f) == width)]
        # Lines above the data have words where it has numbers, or are one piece of text.
        above = 0
        while above < len(top) - 1 and _is_prose(top[above], width, numeric):
            above += 1
        if above and len(top[above - 1]) == width:
            position = above - 1
        else:
            rows.skip(above, "a title")
            position = 0 if header else None
    if position is None:
        return []
    rows.skip(position, "a title")
    titles = rows.head(1)[0]
    rows.skip(1, "a header")
    return titles


def _is_numeric_edge(fields: list[str]) -> bool:
    return len(fields) > 1 and all(map(is_number, fields[:2]))


def _is_prose(fields: list[str], width: int, numeric: list[int]) -> bool:
    if len(fields) == width:
        return bool(numeric) and not any(is_number(fields[i]) for i in numeric)
    if len(fields) == 1:
        return not re.fullmatch(r"[\d\s,;.]+", fields[0])
    return numeric[:2] == [0, 1] and not (_is_numeric_edge(fields) or _is_numeric_edge(fields[-2:]))


def _refuse_doubtful_words(rows: Rows, ends: pl.Series, settled: bool) -> None:
    count = len(rows.frame)
    words = ~ends.cast(pl.Float64, strict=False).is_finite().fill_null(False)
    _refuse_by_end(rows, ends.str.contains('^"[^"]*$'), "opens a quote that it does not close.")
    if 2 * words.sum() < count and ends.filter(words).is_in(text.MISSING).all():
        _refuse_by_end(rows, words, "has a word for a missing value, where other ids are numbers.")
    if not settled and count >= 8:
        if 0 < words.sum() <= 2 and ends.filter(words).is_unique().all():
            _refuse_by_end(
                rows, words, "has a word, where other ids are numbers. Correct it, make it a "
                "comment with #, or keep it as a name with --no-header (header=False in Python).",
            )  # fmt: skip
        if ends.is_in([ends[0], ends[count]]).sum() == 2:
            once = ends.is_unique()
            if (once.head(count) & once.tail(count)).sum() == 1:
                first = pl.int_range(count, eager=True) == 0
                rows.refuse(first, f"names two nodes that no other line has. {_SAY_WHICH}")
    tagged = rows.comments.filter(pl.col("text").str.contains(r"^#\w"))
    if len(tagged) and ends.str.starts_with("#").any():
        raise InputError(
            f"line {tagged['line'][0]} may be a comment or an edge, as some names start with #. "
            "Put quotes round such names."
        )


def _weights(rows: Rows, texts: pl.Series) -> Array:
    commas = texts.str.contains(",", literal=True)
    if commas.any():
        if texts.filter(commas).str.contains(r"^-?[1-9]\d{0,2},\d{3}$").all():
            rows.refuse(commas, "has a comma that may mark decimals or thousands. Use a point.")
        texts = texts.str.replace(",", ".", literal=True)
    weights = texts.cast(pl.Float64, strict=False)
    rows.refuse(~weights.is_finite().fill_null(False), "has no finite number as its weight.")
    return weights.to_numpy()


def from_named_ends(ids: pl.Series, weights: Array | None, directed: bool) -> Network:
    """`ids` holds all sources, then all targets. Nodes are numbered in the order of their names."""
    names: Array | None
    values = ids.to_numpy() if ids.dtype.is_integer() else None
    if values is not None and len(ids) and values.min() >= 0 and values.max() < 4 * len(ids):
        present = np.zeros(values.max() + 1, bool)
        present[values] = True
        n, names = int(present.sum()), None if present.all() else np.flatnonzero(present)
        nodes = values if names is None else (np.cumsum(present, dtype=np.int32) - 1)[values]
    else:
        ordered = ids.unique().sort()
        n, names = len(ordered), ordered.to_numpy()
        nodes = ids.replace_strict(ordered, np.arange(n, dtype=np.int32)).to_numpy()
    network = from_edges(nodes.reshape(2, -1).T, n, None, weights, directed)
    return replace(network, names=names)


def edge_table(network: Network) -> pl.DataFrame:
    """With the nodes' names, if there are any."""
    columns = {"source": pl.Series(network.edges[:, 0]), "target": pl.Series(network.edges[:, 1])}
    if network.names is not None:
        names = series(network.names)
        columns = {key: names.gather(nodes) for key, nodes in columns.items()}
    return pl.DataFrame(
        columns if network.weights is None else {**columns, "weight": network.weights}
    )


def series(values: Array) -> pl.Series:
    """A column from an array that may be masked, or may hold any objects."""
    plain = np.asarray(values)
    column = (
        pl.Series(list(map(str, plain)), dtype=pl.String)
        if plain.dtype.kind in "OU"
        else pl.Series(plain)
    )
    return (
        column.scatter(np.flatnonzero(np.ma.getmask(values)), None)
        if np.ma.is_masked(values)
        else column
    )


def write_text(network: Network, path: Path) -> list[str]:
    table = edge_table(network)
    separator = "," if path.suffix.lower() == ".csv" else "\t"
    text.write_table(
        table, path, separator=separator, header=separator == "," or pl.String in table.dtypes
    )
    return edges_only_notes(network)


def edges_only_notes(network: Network) -> list[str]:
    if network.membership_rows() is None and network.angles is None and network.degrees.all():
        return []
    return ["An edge list holds no labels, coordinates or isolated nodes. A folder does."]
