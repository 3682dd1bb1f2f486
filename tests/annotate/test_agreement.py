import json

import krippendorff
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from simulated_annotators import annotated, export_tasks, load, mark, run, save
from sklearn.metrics import cohen_kappa_score, confusion_matrix
from statsmodels.stats import inter_rater

from claim_localization.errors import InputError
from claim_localization.evaluation.agreement import agreement
from claim_localization.evaluation.coefficients import Estimate, band, band_probabilities
from claim_localization.hub_metrics import load_metric

IRRCAC = "needs irrCAC, whose pins exclude NumPy 2: pip install --no-deps irrCAC"
tables = pytest.mark.parametrize(("seed", "missing"), [(seed, share) for seed in range(4) for share in (0, 0.3)])


def random_table(seed, missing=0.0):
    """[items, annotators] of three labels, with NaN for a missing one."""
    random = np.random.default_rng(seed)
    shape = (40 + 30 * seed, 2 + seed)
    truth = random.choice(3, (shape[0], 1), p=[0.6, 0.3, 0.1])
    table = np.where(random.random(shape) < 0.4, random.integers(0, 3, shape), truth)
    return np.where(random.random(shape) < missing, np.nan, table)


def fleiss(table):
    return inter_rater.fleiss_kappa(inter_rater.aggregate_raters(table)[0])


@tables
def test_cohen_and_alpha_match_their_peers(seed, missing):
    table = random_table(seed, missing)
    result = agreement(table.tolist())
    assert result["krippendorff_alpha"] == pytest.approx(krippendorff.alpha(table.T, level_of_measurement="nominal"))
    assert len(result["pairs"]) == table.shape[1] * (table.shape[1] - 1) // 2
    for pair in result["pairs"]:
        both = table[:, [int(name) - 1 for name in pair["annotators"]]]
        first, second = both[~np.isnan(both).any(1)].T
        assert pair["cohen_kappa"]["value"] == pytest.approx(cohen_kappa_score(first, second))
        peer = inter_rater.cohens_kappa(confusion_matrix(first, second))
        assert pair["cohen_kappa"]["standard_error"] == pytest.approx(peer.std_kappa)


@tables
def test_fleiss_and_alpha_match_irrcac(seed, missing):
    raw = pytest.importorskip("irrCAC.raw", reason=IRRCAC)
    table = random_table(seed, missing)
    estimates, peer = (
        agreement(table.tolist())["estimates"],
        raw.CAC(pd.DataFrame(table), categories=[0, 1, 2], digits=12),
    )
    for name, theirs in (("fleiss_kappa", peer.fleiss()["est"]), ("krippendorff_alpha", peer.krippendorff()["est"])):
        ours = estimates[name]
        expected = [theirs["coefficient_value"], theirs["se"], *theirs["confidence_interval"], theirs["p_value"]]
        assert [ours["value"], ours["standard_error"], *ours["interval"], ours["p_value"]] == pytest.approx(expected)


@pytest.mark.parametrize(("value", "error"), [(0.67, 0.15), (0.95, 0.1), (-0.1, 0.3)])
def test_bands_match_irrcac(value, error):
    peer = pytest.importorskip("irrCAC.benchmark", reason=IRRCAC).Benchmark(value, error).landis_koch()
    assert list(band_probabilities(value, error).values()) == pytest.approx(peer["CumProb"], abs=1e-5)


@pytest.mark.parametrize("missing", [0, 0.3])
@pytest.mark.parametrize("name", ["fleiss_kappa", "krippendorff_alpha"])
def test_standard_errors_are_near_the_jackknife(name, missing):
    table = random_table(1, missing)
    values = np.array([agreement(np.delete(table, item, 0).tolist())[name] for item in range(len(table))])
    error = agreement(table.tolist())["estimates"][name]["standard_error"]
    assert error == pytest.approx(values.std() * np.sqrt(len(table) - 1), rel=0.1)


def test_micro_macro_labels_and_domains_match_statsmodels():
    first, second = random_table(1)[:30], random_table(2)[:, :3]
    ratings = [[*row, None, None] for row in first] + [[None, None, *row] for row in second]
    result = agreement(ratings, domains=["x"] * len(first) + ["y"] * len(second))
    assert result["fleiss_kappa"] == pytest.approx(fleiss(np.vstack([first, second])))
    assert result["macro_fleiss_kappa"] == pytest.approx((fleiss(first) + fleiss(second)) / 2)
    errors = [result["by_domain"][domain]["estimates"]["fleiss_kappa"]["standard_error"] for domain in "xy"]
    assert result["estimates"]["macro_fleiss_kappa"]["standard_error"] == pytest.approx(np.hypot(*errors) / 2)
    assert result["by_domain"]["y"]["by_label"]["1.0"]["fleiss_kappa"] == pytest.approx(fleiss(second == 1))


def test_bands():
    found = Estimate(1000, 0.619, 0.016).to_json()
    assert (found["band"], round(found["band_probabilities"]["substantial"], 2)) == ("substantial", 0.88)
    assert list(map(band, (-0.01, 0, 0.2, 0.6, 1))) == ["poor", "slight", "slight", "moderate", "almost perfect"]


@given(st.lists(st.lists(st.sampled_from(["a", "b", None]), max_size=4), max_size=6))
def test_never_nan(ratings):
    result = agreement([*ratings, ["a", "a"]])
    json.dumps(result, allow_nan=False)
    assert 0 <= result["raw_agreement"] <= 1


def test_the_metric_takes_strings_numbers_and_none():
    metric = load_metric("agreement")
    expected = fleiss(np.array([[0, 0], [0, 1], [1, 1]]))
    for a, b in (("claim", "none"), (0, 1)):
        ratings = [[None, a, a], [a, None, b], [b, b, None]]
        assert metric.compute(ratings=ratings)["fleiss_kappa"] == pytest.approx(expected)
    metric.add(ratings=[0, 0])
    metric.add_batch(ratings=np.array([[0, 1], [1, 1]]))
    assert metric.compute()["fleiss_kappa"] == pytest.approx(expected)
    with pytest.raises(InputError, match="two annotators"):
        metric.compute(ratings=[["a", None]])


def test_one_label_throughout_is_undefined(tmp_path, capsys):
    (tmp_path / "ratings.csv").write_text("id;first;second\n1;none;None\n2;none;none \n3;none;\n")
    assert run("agreement", tmp_path / "ratings.csv", "--output", tmp_path / "page.html") == 0
    printed = capsys.readouterr().out
    assert printed.splitlines()[2].split()[-3:] == ["undefined", "1.000", "3"]
    assert "nan" not in printed.lower()


@pytest.mark.parametrize("job", ["roles", "hypotheses"])
def test_exports_and_their_corpus_give_the_same_hand_worked_figures(job, tmp_path):
    one, other = ("claim", "evidence") if job == "roles" else ("competition", "refuge")
    task = load(export_tasks(tmp_path, job) / "tasks.json")[1]
    task["data"]["title"] = "<script>alert(1)</script>"
    shared = mark(task, "Parks shelter bees.", one)
    export = save(
        tmp_path / "export.json", [annotated(task, [shared], [shared, mark(task, "Towns are growing.", other)])]
    )
    assert run("annotate", "import", export, "--output", tmp_path / "corpus.jsonl") == 0
    for source in (export, tmp_path / "corpus.jsonl"):
        assert run("agreement", source, "--output", tmp_path / "all.json", "--output", tmp_path / "page.html") == 0
        result = load(tmp_path / "all.json")["by_domain"]["ecology"]
        # Four words of eight are shared. They agree on three sentences of four, and on one hypothesis of two.
        assert (result["span_iou"], result["raw_agreement"]) == (0.5, 0.75 if job == "roles" else 0.5)
        assert [result["by_label"][label]["span_iou"] for label in (one, other)] == [1, 0]
        page = (tmp_path / "page.html").read_text("utf-8")
        assert "&lt;script&gt;" in page and "<script>" not in page
        assert f'title="{other}">Towns are growing.</mark>' in page


def test_a_table_as_people_type_it(tmp_path, capsys):
    rows = ["first,second,notes", "claim,Claim.,unsure", "none,claim,", "none,ｎｏｎｅ,ask", "none,NA,", "none,nnoe,"]
    (tmp_path / "ratings.csv").write_text("\n".join(rows), "utf-8")
    assert run("agreement", tmp_path / "ratings.csv", "--output", tmp_path / "all.json") == 0
    result, warnings = load(tmp_path / "all.json"), capsys.readouterr().err
    assert (result["annotators"], result["raw_agreement"]) == (["first", "second"], 0.5)
    assert "column 'notes'" in warnings and "only 'second' uses 'nnoe'" in warnings
