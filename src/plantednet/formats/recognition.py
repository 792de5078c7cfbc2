"""Which format a file has. Its first bytes count before its suffix."""

from pathlib import Path

from plantednet.formats import content, foreign, lfr_files
from plantednet.formats.table import FORMATS, format_by_suffix


def format_of(path: Path, encoding: str | None = None) -> str:
    """The format's name. What has no sign of any other format is an edge list."""
    head, by_suffix = content.read_head(path, encoding), format_by_suffix(path)
    foreign.refuse(head)
    signed = [
        name for name, entry in FORMATS.items() if entry.recognises and entry.recognises(head)
    ]
    if signed:
        return by_suffix if by_suffix in signed else signed[0]
    if by_suffix not in (None, "tsv"):
        return str(by_suffix)
    # KONECT ends a file's name with the network's, which may be any word.
    if not path.name.startswith("out."):
        foreign.refuse_suffix(content.suffix_of(path.name))
    foreign.refuse(head, foreign.FAMILIES)
    return "lfr" if path.name == lfr_files.EDGES else "tsv"
