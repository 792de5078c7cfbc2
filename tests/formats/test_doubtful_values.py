"""Files that resemble another kind of file are read rightly or refused, never guessed at."""

import pytest

import plantednet as pn
from plantednet.formats.text.lines import read_numbers

CHAIN = [(node, node + 1, node % 3 + 1) for node in range(1, 10)]


@pytest.fixture
def saved(tmp_path):
    def save(text, name="edges.txt"):
        (tmp_path / name).write_text(text)
        return tmp_path / name

    return save


def lines(form):
    return "".join(form.format(*row) + "\n" for row in CHAIN)


def named_edges(net):
    return {frozenset(pair) for pair in net.names[net.edges].tolist()}


@pytest.mark.parametrize(
    "text",
    [
        "My network\n" + lines("{} {} {}"),
        "My network\n" + lines("{} {} {}.5"),
        "My network\n" + lines("{} n{} {}"),
        "Friends,Oslo\n" + lines("{},{},{}"),
        "My own network\n" + lines("{} {} {} 2024"),
        "source target\n" + lines("{} {} {}.5"),
    ],
)
def test_a_title_is_not_taken_for_a_header_over_row_numbers(saved, text):
    with pytest.raises(pn.InputError, match=r"line 1 .*title.*row numbers.*#"):
        pn.read(saved(text))


@pytest.mark.parametrize("top", ["# My network\n", "My network\n"])
def test_a_title_that_can_be_told_from_a_header_is_skipped(saved, top):
    net = pn.read(saved(top + lines("{}\t{}\t{}")))
    assert named_edges(net) == {frozenset(row[:2]) for row in CHAIN}
    assert net.weights.tolist() == [row[2] for row in CHAIN]


@pytest.mark.parametrize(
    ("text", "header"),
    [
        ('"one" "other"\n' + lines('"{}" {} {}'), None),
        ("from to\n" + lines("{} {} {}"), None),
        ("X1\tX2\n" + lines("{}\t{}\t{}"), None),
        ("index one other\n" + lines("{} {} {}"), None),
        ("one other\n" + lines("{} {} {}"), True),
    ],
)
def test_row_numbers_under_a_sure_header_are_skipped(saved, text, header):
    net = pn.read(saved(text), header=header)
    assert named_edges(net) == {frozenset(row[1:]) for row in CHAIN if row[1] != row[2]}


def test_row_numbers_in_a_label_file(saved):
    edges, rows = saved("1 2\n2 3\n3 4\n"), "1 4 7\n2 3 7\n3 2 8\n4 1 8\n"
    assert pn.read(edges, labels=saved("node label\n" + rows, "l.txt")).communities == [
        {2, 3},
        {0, 1},
    ]
    with pytest.raises(pn.InputError, match="row numbers"):
        pn.read(edges, labels=saved("Our groups\n" + rows, "l.txt"))


@pytest.mark.parametrize("gap", ["NaN", "n/a", "NA", "inf", "None", "?", "1.O"])
@pytest.mark.parametrize("form", ["{} {} {}", "n{},n{},{}"])
@pytest.mark.parametrize("count", [1, 2])
def test_a_bad_first_weight_is_refused_like_any_other(saved, gap, form, count):
    with pytest.raises(pn.InputError, match=r"line 1 "):
        pn.read(saved((form.format(1, 5, gap) + "\n") * count + lines(form)))


def test_a_third_column_of_words_is_ignored(saved):
    assert pn.read(saved(lines("{} {} friend"))).weights is None


def test_a_missing_first_number_is_not_a_header(saved):
    with pytest.raises(pn.InputError, match="line 1 "):
        read_numbers(saved("n/a\n1\n2\n"))


def matrix(kind, entry):
    return f"%%MatrixMarket matrix {kind} general\n% a, b\n" + (
        f"2 2\n0\n0\n{entry}\n0\n" if "array" in kind else f"\n2 2 1\n\n{entry}\n"
    )


@pytest.mark.parametrize(
    ("kind", "entry"),
    [
        *(("coordinate real", f"1 2 {value}") for value in ["1.5D+02", "1,5", "1.5.2", "1 500"]),
        *(("coordinate integer", f"1 2 {value}") for value in ["1,500", "3/4", "0x10", "2e"]),
        ("coordinate real", "1 2.5"),
        ("coordinate pattern", "1 2 7"),
        ("coordinate pattern", "1 2e1"),
        ("array real", "1,5"),
    ],
)
def test_a_matrix_market_value_is_never_cut_short(saved, kind, entry):
    with pytest.raises(pn.InputError, match=r"line 6 .*such as"):
        pn.read(saved(matrix(kind, entry), "g.mtx"))


@pytest.mark.parametrize("value", ["2e3", "2.0", "2.5", "-7", "1.5E+02"])
@pytest.mark.parametrize("field", ["integer", "real"])
def test_a_matrix_market_value_is_read_whole(saved, field, value):
    for text in matrix(f"coordinate {field}", f" 1\t2 {value} "), matrix(f"array {field}", value):
        assert pn.read(saved(text, "g.mtx")).weights.tolist() == [float(value)]
