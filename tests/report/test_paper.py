import io
import re
import shutil
import subprocess
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
from made_up_results import made_up, two_benchmarks

from plantednet import references
from plantednet.experiments.outputs import Outputs
from plantednet.experiments.results import Benchmark, MethodRecord, Results
from plantednet.report.bibliography import bibtex, model_papers
from plantednet.report.paper import write_paper_files
from plantednet.report.tex_text import escaped

STORED = Path(__file__).parents[1] / "stored"
AWKWARD = [
    r"[a]_b & 100% #1 $x^2$ {~} \input{x} <|> \"q\" !` --",
    "*Ünï ß μ 中文 🙂 e\u0301 \x00\u202e\n\nnext ^^M",
    "W" * 70,
    "=1+1 <b>`x`</b> [@key]",
]


def written(results, folder, suffix=""):
    write_paper_files(results, Outputs(folder), suffix)
    files = (path for path in folder.rglob("[!.]*") if path.is_file())
    return {path.name: path.read_text("utf-8") for path in files}


def keys_of(files):
    keys = set(re.findall(r"(?m)^@\w+\{(\w+),", files["references.bib"]))
    outside_code = re.sub(r"(`+).*?\1", "", files["methods.md"])
    assert keys == set(re.findall(r"@(\w+)", outside_code))
    return keys


def eventful(others=0):
    """Awkward names, a sweep, a cover, a failure, ragged replicates and a null."""
    rng = np.random.default_rng(1)
    names = [*AWKWARD, *(f"method_{number}" for number in range(others))]
    scores = {name: rng.normal(0.5, 0.1, 12) for name in names}
    scores |= {"mine": rng.normal(0.7, 0.1, (3, 12)), "cover": [np.nan] + [1] * 11}
    is_null, fails = pl.col("setting") == 3, pl.int_range(pl.len()) == 0
    ami = pl.when(fails).then(0.0).when(~is_null).then("ami")
    all_scores = ["ami", "nmi", "ari", "rmi", "ecs", "onmi", "onmi_lfk", "omega_index", "f1"]
    columns = dict.fromkeys(all_scores, ami) | {"found_modularity": 0.25, "peak_mb": 12.5}
    columns["status"] = pl.when(fails).then(pl.lit("timeout")).otherwise(pl.lit("ok"))
    benchmarks = [*two_benchmarks([0, 1], [2]), Benchmark(AWKWARD[0], "function", [], [3])]
    results = made_up(scores, [4, 3, 2, 3], columns, benchmarks=benchmarks, null_settings=[3])
    results.methods["mine"] = replace(results.methods["mine"], given=["k"])
    return replace(results, scores=[*all_scores, "found_modularity"], timeout=60)


def test_the_best_and_its_ties_are_bold(tmp_path):
    noise = np.random.default_rng(2).normal(0, 0.01, 6)
    scores = {"far": 0.2 + noise, "a_1": 0.801 + noise, "near": 0.8 - noise}
    table = written(made_up(scores, [6]), tmp_path)["ranking.tex"]
    assert re.findall(r"\\textbf\{(\D[^}]*)\}", table) in ([r"a\_1", "near"], ["near", r"a\_1"])
    alone = written(made_up({"a": [0.9], "b": [0.2], "c": [0.9]}, [1]), tmp_path)["ranking.tex"]
    assert re.findall(r"\\textbf\{(\w)\}", alone) == ["a", "c"]


def test_escaping():
    assert escaped(r"a_b&\x é μ 中--") == (
        r"a\_b\&\textbackslash{}x {\'{e}} $\mu$ {[}U+4E2D{]}-{}-"
    )
    assert escaped("".join(map(chr, range(0x3000)))).isascii()


def test_the_paragraph_says_what_was_run_and_no_more(tmp_path):
    files = written(eventful(), tmp_path / "eventful")
    said = [
        "2 settings with 3 to 4 replicates",
        "k (k = 1 on a null) was given to mine.",
        "mine with every alpha ∈ {0, 1, 2}",
        "stopped after 60 seconds",
        "1 timed out",
        "cover is not ranked",
        "`` =1+1 <b>`x`</b> [@key] ``",
        "Friedman",
        "Holm",
    ]
    assert [words for words in said if words not in files["methods.md"]] == []
    assert {"holm1979", "friedman1937", "yang2013"} < keys_of(files)
    assert "mine (given k)" in files["null-3.tex"] and "ranking-3.tex" not in files
    louvain = {"fine": MethodRecord("built-in", "louvain", {"resolution": 2.0})}
    files = written(made_up({"fine": [0.5]}, [1], methods=louvain), tmp_path / "plain")
    assert "fine (the method louvain, resolution = 2) [@blondel2008;" in files["methods.md"]
    assert not re.search("null|given|sweep|stopped|interval|test|Holm", files["methods.md"])
    assert keys_of(files) == {"muscoloni2018", "blondel2008", "csardi2006", "vinh2010"}


@pytest.mark.parametrize(
    ("columns", "keys"),
    [
        ({"base": ["cm"], "overlapping_nodes": [0]}, ["molloy1995"]),
        ({"overlapping_nodes": [0, 5]}, ["lancichinetti2009"]),
        ({"weight_mixing": [0.0]}, ["lancichinetti2009"]),
        ({"base": ["ba", "ev"]}, ["orman2010", "barabasi1999", "poncela2008"]),
    ],
)
def test_lfr_cites_only_the_variants_used(columns, keys):
    cited = model_papers("lfr", pl.DataFrame(columns))
    assert [paper.key for paper in cited] == ["lancichinetti2008", *keys]


def test_another_score_overwrites_nothing(tmp_path):
    results = Results.read(STORED / "results-v1-communities")
    before = written(results, tmp_path)
    assert "mixing_requested ∈ {0.1, 0.5}" in before["methods.md"]
    after = written(replace(results, rank_by="nmi"), tmp_path, "-nmi")
    assert before.items() < after.items() and "Mean NMI" in after["ranking-1-nmi.tex"]
    assert "'=broken" in after["ranking.csv"]


def test_pandas_reaches_a_swept_methods_mean(tmp_path):
    results = eventful()
    results.write(Outputs(tmp_path))
    tables = {k: pd.read_csv(io.StringIO(v)) for k, v in written(results, tmp_path).items()
              if k in ("results.csv", "chosen-rows.csv", "ranking.csv")}  # fmt: skip
    keys = ["setting", "replicate", "method", "alpha"]
    used = tables["results.csv"].merge(tables["chosen-rows.csv"][keys])
    assert len(used) == 9
    assert used["ami"].mean() == pytest.approx(tables["ranking.csv"]["ami"][0])


@pytest.mark.slow
@pytest.mark.skipif(not (shutil.which("pdflatex") and shutil.which("bibtex")), reason="needs LaTeX")
@pytest.mark.parametrize("options", ["10pt", "12pt", "twocolumn"])
def test_everything_compiles_and_fits(options, tmp_path):
    written(eventful(others=24), tmp_path)
    everything = [x for x in vars(references).values() if isinstance(x, references.Reference)]
    (tmp_path / "references.bib").write_text(bibtex(everything), "ascii")
    tables = sorted(path.stem for path in (tmp_path / "tables").glob("*.tex"))
    (tmp_path / "paper.tex").write_text(
        rf"\documentclass[{options}]{{article}}\usepackage{{booktabs}}\begin{{document}}"
        + "".join(rf"\input{{tables/{name}}}\clearpage" for name in tables)
        + r"\sloppy\nocite{*}\bibliographystyle{plain}\bibliography{references}\end{document}"
    )
    latex = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "-no-shell-escape", "paper"]
    for step in latex, ["bibtex", "paper"], latex:
        done = subprocess.run(step, cwd=tmp_path, capture_output=True, encoding="latin-1")
        assert done.returncode == 0 and "Warning--" not in done.stdout, done.stdout[-2000:]
    log = (tmp_path / "paper.log").read_text("latin-1")
    assert re.findall("(?:Overfull|Float too large|Missing character|.*undefined).*", log) == []
    assert (tmp_path / "paper.bbl").read_text().count(r"\bibitem") == len(set(everything))
