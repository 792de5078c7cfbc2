"""Edge lists as text, where ids are names."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl

from plantednet.core.network import Network
from plantednet.core.notes import with_notes
from plantednet.errors import InputError
from plantednet.formats.definition import SIGNATURE, ReadOptions, signature, signed_as
from plantednet.formats.named_nodes import from_named_ends
from plantednet.formats.tables import edge_table
from plantednet.formats.text import headers, lines, matrix_tables
from plantednet.formats.text.clean_lists import THIRD_COLUMN, read_clean
from plantednet.formats.text.lines import Rows
from plantednet.runtime.arrays import Array

_SAY_WHICH = "Say whether it is a header with --header or --no-header (header= in Python)."
_SAY_ADJACENCY = "If it is an adjacency list, say so with --format adjlist (format= in Python)."
_DIRECTED_COLUMN = "directed"
_CONTACT = re.compile(rb"(?m)^(\d{1,18})[ \t]+(\d+)[ \t]+(\d+)(?:[ \t].*)?$")
_CONTACT_SECONDS = 20


def read(path: Path, options: ReadOptions) -> Network:
    options.refuse_attribute()
    return from_text(options.utf8(path), options)


def read_matrix(path: Path, options: ReadOptions) -> Network:
    return read(path, replace(options, format="matrix"))


def _may_be_matrix(encoded: bytes) -> bool:
    """A matrix that passes for a clean edge list is short, or holds only 0s and 1s."""
    return len(encoded) < 2**12 or bool(
        re.fullmatch(rb"(?:[01][\s,;]+)*+[01]?", encoded[-99:].strip(b" \t\n,;"))
    )


def _refuse_contacts(encoded: bytes) -> None:
    """SocioPatterns lists a time in steps of 20 seconds, and then the two who met."""
    head = encoded[: 2**12]
    rows = _CONTACT.findall(head[: head.rfind(b"\n")]) if _CONTACT.match(head) else []
    if len(rows) < 4:
        return
    times, firsts, seconds = zip(*rows, strict=True)
    steps = np.diff(list(map(int, times)))
    is_clock = steps.any() and (steps >= 0).all() and not (steps % _CONTACT_SECONDS).any()
    met = all(map(bytes.__ne__, firsts, seconds)) and set(firsts) & set(seconds)
    if is_clock and met and not set(times) <= {*firsts, *seconds}:
        raise InputError(
            "its lines seem to hold a time and then two nodes. Add a header that names the "
            "columns, such as 'time source target'. If the first two are the nodes, say so with "
            "--format tsv (format= in Python)."
        )


def from_text(encoded: bytes, options: ReadOptions) -> Network:
    """The network in a table: a list of edges, or an adjacency matrix."""
    first_line = encoded[:80].partition(b"\n")[0].decode(errors="ignore")
    options = options.as_written(signed_as("directed", first_line))
    is_list = options.format == "tsv" or SIGNATURE in first_line
    if options.format is None:
        _refuse_contacts(encoded)
    if options.format == "matrix" or (not is_list and _may_be_matrix(encoded)):
        if network := matrix_tables.as_matrix(lines.split_rows(encoded.decode()), options):
            return network
        if options.format == "matrix":
            raise InputError("it is not a square table of numbers.")
        is_list = True
    if options.header is None and (network := read_clean(encoded, bool(options.directed))):
        return network
    content = encoded.decode()
    del encoded
    keys: set[str] = set()
    if "{" in content:  # networkx writes each edge's attributes as a Python dict.
        content = re.sub(
            r"(?m)([ \t,;])\{('.*)?\}$", lambda match: _weight_of(match, keys), content
        )
    rows = lines.split_rows(content)
    del content
    if not is_list and (network := matrix_tables.as_matrix(rows, options)):
        return network
    if keys := keys - {"weight"}:
        rows.notes.append(f"Ignored the edge attributes {', '.join(sorted(keys))}.")
    return _from_rows(rows, options)


def _from_rows(rows: Rows, options: ReadOptions) -> Network:
    rows.drop_row_numbers(
        lambda rows: bool(options.header) or headers.names_ends_after_row_numbers(rows)
    )
    whole = rows.frame
    titles = headers.take_header(rows, options.header) or headers.commented_header(rows)
    if rows.frame.is_empty():
        raise InputError("it holds no edges. Each line needs two nodes.")
    widths = rows.frame["fields"].list.len()
    rows.refuse(widths < 2, f"has one field. Each line needs two nodes. {_SAY_ADJACENCY}")
    width = len(titles) or int(widths.head(1000).mode().min())  # type: ignore[arg-type]
    source, target, weight = headers.column_roles(titles)
    if len(titles) == 3 and weight is None and options.header is None:
        above = replace(rows, frame=whole.head(len(whole) - len(rows.frame)).tail(1))
        titles = [] if _is_title_over_weights(above, rows, titles) else titles
    if not titles and width == 3 and _holds_numbers(rows.column(2)):
        weight = 2
        rows.notes.append(THIRD_COLUMN)
    if width > 2 and options.format != "tsv" and not headers.named_columns(titles):
        if width > 3 and width - len(rows.frame) in (0, 1):
            raise InputError(f"it is a square table, so maybe a matrix. {matrix_tables.SAY_WHICH}")
        if title := headers.title_of_no_node(titles):
            raise InputError(
                f"its column {title} holds no nodes. Call the two that do source and target."
            )
        if titles[:1] == [""]:
            raise InputError(
                "its rows and columns are named differently, as in an incidence matrix. If it is "
                "a list of edges, call two of its columns source and target."
            )
    irregular = widths > width if titles else widths != width
    remedy = "" if titles else f" {_SAY_ADJACENCY}"
    rows.refuse(irregular, f"does not have {width} fields, as other lines do.{remedy}")
    ends = pl.concat([rows.column(source), rows.column(target)])
    _refuse_by_end(rows, ends.is_null() | (ends == ""), "has an empty node.")
    ids = lines.as_ids(ends)
    if ids.dtype == pl.String:
        if not titles and options.format != "tsv":
            _refuse_punctuation(rows, width)
        _refuse_doubtful_words(rows, ends, settled=bool(titles) or options.header is not None)
        if width > 2 and weight is None and options.header is None:
            _refuse_skipped_edges(
                replace(rows, frame=whole.head(len(whole) - len(rows.frame))), ends, titles
            )
        if not titles and width > 2 and weight is None:
            remedy = "Put quotes round names with spaces, or add a header with source and target."
            rows.refuse(widths > 2, f"has over two words. {remedy}")
    elif not titles and options.header is None:
        _refuse_counts(rows, ids)
    direction = _direction_column(rows, titles)
    options = options.as_written(direction is not None)
    kinds = _type_column(rows, titles)
    used = {source, target, weight, direction, kinds}
    ignored = [titles[i] if titles else str(i + 1) for i in range(width) if i not in used]
    if ignored:
        rows.notes.append(f"Ignored the columns {', '.join(ignored)}.")
    weights = None if weight is None else _weights(rows, rows.column(weight))
    directed = bool(options.directed)
    if kinds is not None:
        mutual = rows.column(kinds).str.to_lowercase() != "directed"
        rows.notes += options.direction_notes(not mutual.all())
        if directed := directed and not mutual.all():
            ids, weights = _both_ways(ids, weights, mutual)
    return with_notes(from_named_ends(ids, weights, directed), *rows.notes)


def _is_title_over_weights(above: Rows, rows: Rows, titles: list[str]) -> bool:
    """Three words over three columns are a title if they are not separated as the columns are."""
    if headers.named_columns(titles) or not _holds_numbers(rows.column(2)):
        return False
    if headers.is_plainly_header(titles):
        return False
    title, first = (rows.top.get(part.frame["line"][0], "") for part in (above, rows))
    if any((mark in title) != (mark in first) for mark in ("\t", ", ")):
        return True
    if rows.separator == " " and "\t" not in title and '"' not in title:
        above.refuse_first(
            "may be a title over edges with weights. Put # before a title. If it is a header, "
            "call the third column weight, or leave that out with --header (header= in Python)."
        )
    return False


def _type_column(rows: Rows, titles: list[str]) -> int | None:
    """Gephi's column, which says of each edge whether it is directed."""
    for index, title in enumerate(titles):
        if lines.plain_word(title) == "type":
            kinds = rows.column(index).str.to_lowercase().fill_null("")
            return index if kinds.is_in(["directed", "undirected", "mutual"]).all() else None
    return None


def _both_ways(
    ids: pl.Series, weights: Array | None, mutual: pl.Series
) -> tuple[pl.Series, Array | None]:
    sources, targets = ids.head(len(mutual)), ids.tail(len(mutual))
    ids = pl.concat([sources, targets.filter(mutual), targets, sources.filter(mutual)])
    return ids, None if weights is None else np.append(weights, weights[mutual.to_numpy()])


def _direction_column(rows: Rows, titles: list[str]) -> int | None:
    """The column that says on every line that the edge is directed, if there is one."""
    for index, title in enumerate(titles):
        if lines.plain_word(title) == _DIRECTED_COLUMN:
            return index if rows.column(index).str.to_lowercase().eq_missing("true").all() else None
    return None


def _weight_of(attributes: re.Match[str], keys: set[str]) -> str:
    keys.update(re.findall(r"'(\w+)': ", attributes[0]))
    weight = re.search(r"'weight': (?:np\.\w+\()?([^,)}]+)", attributes[0])
    return attributes[1] + weight[1] if weight else ""


def _refuse_counts(rows: Rows, ids: pl.Series) -> None:
    count = len(rows.frame)
    if count > 8 and ids[count] == count - 1:
        others = pl.concat([ids[1:count], ids[count + 1 :]])
        if others.n_unique() <= ids[0] and not others.is_in([ids[count]]).any():
            rows.refuse_first(f"may be the numbers of nodes and edges. {_SAY_WHICH}")


def _refuse_skipped_edges(skipped: Rows, ends: pl.Series, titles: list[str]) -> None:
    """An edge between two words looks like a header if its weight is mistyped."""
    if titles and not headers.named_columns(titles):
        nodes = ends.implode()
        known = skipped.column(0).is_in(nodes) | skipped.column(1).is_in(nodes)
        as_wide = skipped.frame["fields"].list.len() == len(titles)
        skipped.refuse(
            known & as_wide, f"may be an edge with no number as its weight. {_SAY_WHICH}"
        )


def _refuse_by_end(rows: Rows, mask: pl.Series, problem: str) -> None:
    count = len(rows.frame)
    rows.refuse(mask.head(count) | mask.tail(count), problem)


def _refuse_punctuation(rows: Rows, width: int) -> None:
    """What stands around the nodes on every line would become a part of their names."""
    firsts = rows.column(0)
    if width == 2 and firsts.str.contains(r"^[(\[{][^)\]}]*$").all():
        rows.refuse_first("has brackets round its nodes. Remove them from every line.")
    if firsts.str.ends_with(":").all():
        rows.refuse_first(f"has a colon after its first node. {_SAY_ADJACENCY}")


def _refuse_doubtful_words(rows: Rows, ends: pl.Series, settled: bool) -> None:
    count = len(rows.frame)
    words = ~ends.cast(pl.Float64, strict=False).is_finite().fill_null(False)
    if ends.str.starts_with('"').any():
        unclosed = ends.str.contains('^"[^"]*$')
        _refuse_by_end(rows, unclosed, "opens a quote that it does not close.")
    if 2 * words.sum() < count and ends.filter(words).is_in(lines.MISSING).all():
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
                rows.refuse_first(f"names two nodes that no other line has. {_SAY_WHICH}")
    tagged = rows.comments.filter(pl.col("text").str.contains(r"^#\w"))
    if len(tagged) and ends.str.starts_with("#").any():
        raise InputError(
            f"line {tagged['line'][0]} may be a comment or an edge, as some names start with #. "
            "Put quotes round such names."
        )


def _holds_numbers(texts: pl.Series) -> bool:
    return _as_numbers(texts).is_finite().any() or texts.str.contains(lines.GROUPED).any()


def _as_numbers(texts: pl.Series) -> pl.Series:
    return texts.str.replace(",", ".", literal=True).cast(pl.Float64, strict=False)


def _weights(rows: Rows, texts: pl.Series) -> Array:
    commas = texts.str.contains(",", literal=True)
    if commas.any() and texts.filter(commas).str.contains(r"\.|,.*,").any():
        # Of a comma and a point, the first marks thousands. So does a comma that comes twice.
        if texts.str.contains(r"\..*,").any():
            texts = texts.str.replace_many([".", ","], [",", "."])
            commas = texts.str.contains(",", literal=True)
        grouped = texts.str.contains(r"^-?[1-9]\d{0,2}(?:,\d{3})+(?:\.\d*)?$")
        rows.refuse(commas & ~grouped, "mixes commas and points. Use a point, for decimals only.")
        texts = texts.str.replace_all(",", "", literal=True)
        commas = commas & False
    if commas.any() and texts.filter(commas).str.contains(r"^-?[1-9]\d{0,2},\d{3}$").all():
        rows.refuse(commas, "has a comma that may mark decimals or thousands. Use a point.")
    weights = _as_numbers(texts)
    rows.refuse(~weights.is_finite().fill_null(False), "has no finite number as its weight.")
    return weights.to_numpy()


def write(network: Network, path: Path) -> None:
    table = edge_table(network)
    separator = "," if path.suffix.lower() == ".csv" else "\t"
    header = separator == "," or pl.String in table.dtypes
    with path.open("wb") as file:
        # Programs that read tables expect no comment, and those that read bare pairs no column.
        if network.directed and header:
            table = table.with_columns(pl.lit(True).alias(_DIRECTED_COLUMN))
        elif network.directed:
            file.write(f"# {signature(network)}\n".encode())
        lines.write_table(table, file, separator=separator, header=header)
