"""What stands above the edges in a list: titles, and a header that names the columns."""

import re
from collections import Counter

import polars as pl

from plantednet.formats.text.lines import Rows, is_number, is_value, plain_word

_ID = r"(?:node|vertex)?(?:id|name)?"
_SOURCE = re.compile(
    rf"(?:source|src|from|start|sender|origin|ego|tail){_ID}|(?:node|vertex|id)[1a]|v1"
)
_TARGET = re.compile(
    rf"(?:target|dst|dest|destination|tgt|to|end|receiver|alter|head){_ID}|(?:node|vertex|id)[2b]|v2"
)
_WEIGHT = re.compile(r"(?:edge)?weights?|w|value|strength|count")
_NO_WEIGHT = re.compile(r"t|time\w*|year|date|day|type|kind|layer|(?:edge)?id|label|key")
_NO_NODE = re.compile(
    r"suid|edgeid|layer(?:id)?|time(?:stamp)?|date|year|interaction|relation|weight"
)
TITLE_LINES = 20


def named_columns(titles: list[str]) -> tuple[int, int, int | None] | None:
    """The positions of the source, the target and the weight, if the titles tell them."""
    if (source := _find(_SOURCE, titles)) is None or (target := _find(_TARGET, titles)) is None:
        return None
    return source, target, _find(_WEIGHT, titles)


def names_ends_after_row_numbers(rows: Rows) -> bool:
    """Whether the first row names the two ends, and they would not be fractions, as weights are."""
    if (columns := named_columns(rows.head(1)[0])) is None:
        return False
    ends = (rows.column(index + 1).cast(pl.Float64, strict=False) for index in columns[:2])
    return not any((values != values.floor()).any() for values in ends)


def column_roles(titles: list[str]) -> tuple[int, int, int | None]:
    weight = _find(_WEIGHT, titles[2:])
    return named_columns(titles) or (0, 1, None if weight is None else weight + 2)


def title_of_no_node(titles: list[str]) -> str | None:
    """Of the first two titles, one whose column holds no nodes, if others may hold them."""
    if len(titles) < 3:
        return None
    is_paired = _are_pair(*titles[1:3]) and not _are_pair(*titles[:2])
    is_numbered = is_paired and plain_word(titles[0]) == "id" and _find(_WEIGHT, titles[:3]) is None
    index = 0 if is_numbered or titles[:3] == ["t", "i", "j"] else _find(_NO_NODE, titles[:2])
    return None if index is None else titles[index]


def _find(pattern: re.Pattern[str], titles: list[str]) -> int | None:
    return next((i for i, title in enumerate(titles) if pattern.fullmatch(plain_word(title))), None)


def comment_titles(line: str) -> list[str]:
    return re.split(r"[\s,;]+", line.strip("#%/ \t"))


def commented_header(rows: Rows) -> list[str]:
    """The titles in the last comment above the data, as in SNAP's files."""
    for line in rows.comments["text"].head(TITLE_LINES).reverse():
        titles = comment_titles(line)
        if named_columns(titles) and [len(fields) for fields in rows.head(1)] == [len(titles)]:
            return titles
    return []


def take_header(rows: Rows, header: bool | None) -> list[str]:
    """Remove the title and the header from the rows, and return the columns' titles."""
    if header is False or rows.frame.is_empty():
        return []
    head = rows.head(3 * TITLE_LINES)
    top = head[:TITLE_LINES]
    position = next((i for i, fields in enumerate(top) if named_columns(fields)), None)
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


def is_plainly_header(titles: list[str]) -> bool:
    """Whether three words are like `u v score` or `gene1 gene2 p`, as no title is."""
    return _are_pair(*titles[:2]) or bool(_find(_NO_WEIGHT, titles))


def _are_pair(first: str, second: str) -> bool:
    return plain_word(first)[:-1] == plain_word(second)[:-1]


def _is_numeric_edge(fields: list[str]) -> bool:
    return len(fields) > 1 and all(map(is_number, fields[:2]))


def _is_prose(fields: list[str], width: int, numeric: list[int]) -> bool:
    if len(fields) == width:
        return bool(numeric) and not any(is_value(fields[i]) for i in numeric)
    if len(fields) == 1:
        return not re.fullmatch(r"[\d\s,;.]+", fields[0])
    return numeric[:2] == [0, 1] and not (_is_numeric_edge(fields) or _is_numeric_edge(fields[-2:]))
