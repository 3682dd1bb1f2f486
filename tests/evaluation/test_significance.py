import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from claim_localization import InputError
from claim_localization.evaluation import significance
from claim_localization.evaluation.significance import bootstrap_interval, randomization_test

COUNTS = st.tuples(st.integers(0, 4), st.integers(1, 4))


def pooled(means):
    return means[..., 0] / (means[..., 0] + means[..., 1])


def scipy_p(a, b, difference):
    test = stats.permutation_test((a, b), difference, permutation_type="samples", n_resamples=np.inf, vectorized=True)
    return test.pvalue


@given(st.lists(st.tuples(st.integers(0, 10), st.integers(0, 10)), min_size=2, max_size=9))
def test_the_exact_test_of_means_agrees_with_scipy(pairs):
    a, b = np.array(pairs).T
    # SciPy gets whole numbers, whose ties are exact; ours must find the same ties among tenths.
    test = randomization_test(a / 10, b / 10)
    assert test.exact
    assert test.p_value == pytest.approx(scipy_p(a, b, lambda x, y, axis: (x - y).sum(axis)))


@given(st.lists(st.tuples(COUNTS, COUNTS), min_size=2, max_size=8))
def test_the_exact_test_of_pooled_counts_agrees_with_scipy(pairs):
    a, b = np.array(pairs).transpose(1, 0, 2)
    both, rows = np.vstack([a, b]), np.arange(len(a))

    def difference(x, y, axis):
        return np.round(pooled(both[x.astype(int)].sum(-2)) - pooled(both[y.astype(int)].sum(-2)), 10)

    assert randomization_test(a, b, pooled).p_value == pytest.approx(scipy_p(rows, rows + len(a), difference))


def test_only_the_texts_that_differ_are_enumerated():
    test = randomization_test([1] * 500, [0] * 5 + [1] * 495)
    assert (test.exact, test.trials, test.p_value) == (True, 32, 2 / 32)
    assert test.difference == pytest.approx(0.01)
    assert randomization_test([1, 2], [1, 2]).p_value == 1


def test_sampled_swaps_repeat_and_come_close_to_the_exact_value(monkeypatch):
    a, b = np.random.default_rng(1).random((2, 16))
    exact = randomization_test(a, b)
    monkeypatch.setattr(significance, "MAX_ENUMERATED", 10)
    sampled = randomization_test(a, b, trials=40_000)
    assert not sampled.exact and sampled == randomization_test(a, b, trials=40_000)
    assert sampled.p_value == pytest.approx(exact.p_value, abs=0.01)
    assert randomization_test(np.ones(99), np.zeros(99), trials=99).p_value == 0.01


def test_the_interval_agrees_with_scipy():
    values = np.random.default_rng(0).exponential(size=60)
    expected = stats.bootstrap((values,), np.mean, method="percentile", n_resamples=40_000, rng=1).confidence_interval
    assert bootstrap_interval(values, resamples=40_000) == pytest.approx(tuple(expected), abs=0.01)
    assert bootstrap_interval([[1, 3], [2, 6]], pooled) == (0.25, 0.25)


@pytest.mark.parametrize(
    ("a", "b", "message"), [([1], [1, 2], "one shape"), ([], [], "at least one"), ([np.nan], [1], "finite")]
)
def test_bad_input_is_named(a, b, message):
    with pytest.raises(InputError, match=message):
        randomization_test(a, b)
