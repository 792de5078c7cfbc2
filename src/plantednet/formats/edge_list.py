"""Edge lists as text, where ids are names."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl

from plantednet.convert import from_edges, noted
from plantednet.errors import InputError
from plantednet.formats import headers, text
from plantednet.formats.options import ReadOptions
from plantednet.formats.text import Rows, is_number
from plantednet.network import Network
from plantednet.support.arrays import Array
from plantednet.support.machine import spans

_CLEAN_TOP = re.compile(
    r"(?P<comments>(?:[#%].*\n)*)(?P<header>[A-Za-z].*\n)?"
    r"(?P<first>0|[1-9][0-9]*)(?P<separator>[ \t,;])[0-9]+(?P<weight>(?P=separator)[-+.e0-9]+)?\n"
)
_THIRD_COLUMN = "Read the third column as weights."
_SAY_WHICH = "Say whether it is a header with --header or --no-header (header= in Python)."


def _read_clean(content: str, directed: bool) -> Network | None:
    """Most large files are bare numbers under a comment or a header, which Polars reads directly.

    None if anything is irregular. The general reader then copes with it, or names the line.
    """
    top = _CLEAN_TOP.match(content)
    if top is None:
        return None
    comments, separator, weighted = (
        top["comments"].splitlines(),
        top["separator"],
        bool(top["weight"]),
    )
    titles = top["header"].strip().split(separator) if top["header"] else []
    usual = 0, 1, 2 if weighted else None
    if titles and (headers.named_columns(titles) != usual or len(titles) != 2 + weighted):
        return None
    if any(
        headers.named_columns(headers.comment_titles(line)) not in (None, usual)
        for line in comments
    ):
        return None
    body = content.encode()[len(content[: top.start("first")].encode()) :]
    schema = dict(zip("abw", [pl.Int64, pl.Int64, pl.Float64][: 2 + weighted], strict=False))
    try:
        table = pl.read_csv(
            body, separator=separator, has_header=False, schema=schema, quote_char=None
        )
    except pl.exceptions.PolarsError:
        return None
    weights = table["w"].to_numpy() if weighted else None
    finite = weights is None or np.isfinite(weights).all()
    if any(table.null_count().row(0)) or not finite or table["b"][0] == len(table) - 1:
        return None
    if _has_padded_number(body, separator):
        return None
    notes = [f"Skipped {len(comments)} comment lines."] * bool(comments)
    notes += [f"Skipped line {len(comments) + 1} as a header."] * bool(titles)
    notes += [_THIRD_COLUMN] * (weighted and not titles)
    del body
    return noted(from_named_ends(pl.concat([table["a"], table["b"]]), weights, directed), *notes)


def _has_padded_number(body: bytes, separator: str) -> bool:
    """Such as 007 or +7, which are names."""
    data = np.frombuffer(body, np.uint8)
    for start, stop in spans(len(data) - 2, 2**17):
        before, at, after = (data[start + i : stop + i] for i in range(3))
        padded = (at == ord("+")) | ((at == ord("0")) & (after - ord("0") < 10))
        if (padded & ((before <= ord(" ")) | (before == ord(separator)))).any():
            return True
    return False


def read_text(path: Path, options: ReadOptions) -> Network:
    options.refuse_attribute()
    content = text.read_text(path)
    if options.header is None and (network := _read_clean(content, options.directed)):
        return network
    keys: set[str] = set()
    if "{" in content:  # networkx writes each edge's attributes as a Python dict.
        content = re.sub(
            r"(?m)([ \t,;])\{('.*)?\}$", lambda match: _weight_of(match, keys), content
        )
    rows = text.read_rows(content)
    del content
    if keys := keys - {"weight"}:
        rows.notes.append(f"Ignored the edge attributes {', '.join(sorted(keys))}.")
    titles = headers.take_header(rows, options.header) or headers.commented_header(rows)
    if rows.frame.is_empty():
        raise InputError("it holds no edges. Each line needs two nodes.")
    widths = rows.frame["fields"].list.len()
    rows.refuse(widths < 2, "has one field. Each line needs two nodes.")
    width = len(titles) or int(widths.head(1000).mode().min())  # type: ignore[arg-type]
    source, target, weight = headers.column_roles(titles)
    if not titles and width == 3 and is_number(rows.head(1)[0][-1]):
        weight = 2
        rows.notes.append(_THIRD_COLUMN)
    if width > 3 and width - len(rows.frame) in (0, 1) and not headers.named_columns(titles):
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
