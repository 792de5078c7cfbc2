"""Kinds of file that are not read, so that each is refused by its name."""

import re
from typing import NamedTuple

from plantednet.errors import InputError

_EXPORT = "Save the network as GraphML, or as a list of edges in CSV."
_UNPACK = "Unpack it, and read the file inside."
_UNSAFE = f"Loading one can run any code, so it is never opened. {_EXPORT}"
_SAY_FORMAT = "If it is in a format that is read, name that with --format (format= in Python)."


class Foreign(NamedTuple):
    name: str
    suffixes: str
    signature: bytes = b""
    """A pattern for the file's start."""
    remedy: str = _EXPORT

    def __str__(self) -> str:
        return f"it is {self.name}, which cannot be read. {self.remedy}"


KINDS = (
    Foreign(
        "a Git LFS pointer",
        "",
        rb"version https://(?:git-lfs|hawser)\.github\.com/spec/",
        "Fetch the file itself with git lfs pull.",
    ),
    Foreign("a git-annex pointer", "", rb"/annex/objects/", "Fetch the file with git annex get."),
    Foreign(
        "an HTML page",
        ".html .htm",
        rb"(?is)\s*(?:<\?xml[^>]*>\s*)?(?:<!--.*?-->\s*)*+<(?:!doctype html|html|head|body)\b",
        "A download may have saved the page about the file. Fetch the raw file.",
    ),
    Foreign(
        "a DIMACS file",
        ".col .clq .gr .dimacs .cnf",
        rb"(?:c(?:[ \t].*|\r)?\n|\r?\n)*+p[ \t]+[a-zA-Z]+[ \t]+\d+[ \t]+\d+\s+(?:[a-z][ \t]|\Z)",
    ),
    Foreign("a graph-tool file", ".gt", "⛾ gt".encode()),
    Foreign(
        "a PyTorch file",
        ".pt .pth",
        rb"(?s)PK\x03\x04.{26}[^\0]{0,255}?/data\.pkl|\x80\x02\x8a\x0al\xfc\x9c",
        _UNSAFE,
    ),
    Foreign(
        "a Python pickle",
        ".pkl .pickle .gpickle .joblib .p",
        rb"\x80[\x02-\x05]|c(?:copy_reg|networkx[\w.]*|igraph|numpy[\w.]*|scipy[\w.]*)\n"
        rb"|\([dl]p[01]\n",
        _UNSAFE,
    ),
    Foreign("an HDF5 file", ".h5 .hdf5 .hdf .h5ad", rb"\x89HDF\r\n"),
    Foreign("an R data file (RData or RDS)", ".rdata .rda .rds", rb"RD[XAB][23]\n|X\n\0\0\0"),
    Foreign(
        "a Graphviz DOT file",
        ".dot .gv",
        rb"(?is)(?:\s|(?://|#)[^\n]*|/\*.*?\*/)*+(?:strict\s+)?(?:di)?graph\b"
        rb'\s*(?:"[^"]*"|[^\s{\[]*)\s*\{(?![}\'])',
    ),
    Foreign("a single NumPy array (.npy)", ".npy", rb"\x93NUMPY", "Use scipy.sparse.save_npz."),
    Foreign("an Arrow or Feather table", ".arrow .feather", rb"ARROW1\0", "Save it as Parquet."),
    Foreign("an SQLite database", ".sqlite .db", rb"SQLite format 3\0"),
    Foreign("a Stata, SPSS or SAS table", ".dta .sav .sas7bdat", rb"<stata_dta>|\$FL[23]@"),
    Foreign("a graph6 or sparse6 file", ".g6 .s6 .d6", rb">>(?:(?:di)?graph|sparse)6<<"),
    Foreign("a LEDA file", ".leda .gw .lgr", rb"(?:#.*\n)*+LEDA\.GRAPH"),
    Foreign("a Tulip file", ".tlp", rb"\(tlp\b"),
    Foreign("a GUESS GDF file", ".gdf", rb"(?i)\s*nodedef>"),
    Foreign("a Netdraw VNA file", ".vna", rb"(?i)\s*\*(?:node|tie) (?:data|properties)"),
    Foreign("an LGL file", ".lgl"),
    Foreign("a Trivial Graph Format (TGF) file", ".tgf"),
    Foreign("a Cytoscape file", ".sif .cys .cx .xgmml"),
    Foreign("a Gephi project", ".gephi", remedy="Export the network as GEXF."),
    Foreign("a UCINET system file", ".##h .##d", remedy="Export the network as DL."),
    Foreign("a Harwell-Boeing matrix", ".hb .rb .rsa .rua .psa", remedy="Use Matrix Market."),
    Foreign(
        "an OpenDocument or binary workbook",
        ".ods .xlsb",
        rb"(?s)PK\x03\x04.{26}mimetypeapplication/vnd\.oasis",
        "Save it as .xlsx.",
    ),
    Foreign("a tar archive", ".tar .tgz", rb"(?s).{257}ustar[\0 ][0 ]", _UNPACK),
    Foreign("a bzip2 archive", ".bz2", rb"BZh[1-9]1AY&SY", _UNPACK),
    Foreign("an xz archive", ".xz", rb"\xfd7zXZ\0", _UNPACK),
    Foreign("a Zstandard archive", ".zst", rb"\x28\xb5\x2f\xfd", _UNPACK),
    Foreign("a 7-Zip archive", ".7z", rb"7z\xbc\xaf", _UNPACK),
    Foreign("a RAR archive", ".rar", rb"Rar!\x1a", _UNPACK),
    Foreign("a gzip archive inside another", "", rb"\x1f\x8b\x08", _UNPACK),
    Foreign("a PDF document", ".pdf", rb"%PDF-\d"),
    Foreign("a formatted document", ".rtf .doc .docx", rb"\{\\rtf", "Save it as plain text."),
    Foreign("an image", ".png .jpg .jpeg .gif .svg .eps", rb"\x89PNG|\xff\xd8\xff|GIF8[79]a"),
)

FAMILIES = (
    Foreign("XML of an unknown kind", "", rb"\s*<(?:\?xml|!DOCTYPE|\w+ xmlns)", _SAY_FORMAT),
    Foreign("JSON of an unknown layout", "", rb'\s*(?:\{\s*"|\[\s*[\[{])', _SAY_FORMAT),
    Foreign(
        "a binary file",
        "",
        rb"(?s).*?[\0-\x08]",
        f"{_SAY_FORMAT} If it is text, name its encoding with --encoding.",
    ),
)
"""Several formats that are read belong to these, but no edge list does."""


def refuse(head: bytes, kinds: tuple[Foreign, ...] = KINDS) -> None:
    """Fail if a file that starts so is of one of the kinds."""
    for kind in kinds:
        if kind.signature and re.match(kind.signature, head):
            raise InputError(str(kind))


def refuse_suffix(suffix: str) -> None:
    if kind := by_suffix(suffix):
        raise InputError(f"by the way that its name ends, {kind} {_SAY_FORMAT}")


def by_suffix(suffix: str) -> Foreign | None:
    return next((kind for kind in KINDS if suffix in kind.suffixes.split()), None)
