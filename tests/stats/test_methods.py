"""Each method against a value from outside this project."""

from itertools import product

import baycomp
import numpy as np
import pytest
import scikit_posthocs
from scipy import stats
from statsmodels.stats.multitest import multipletests

from evalstats.stats import bayesian_signed_rank as bayesian
from evalstats.stats.cross_validation import Halves, half_sample_t, point632, point632_plus
from evalstats.stats.estimate import StudentT, Variance, Widest, rope_probabilities
from evalstats.stats.influences import unseen_group_variance
from evalstats.stats.mcnemar import McNemar, cochran_q
from evalstats.stats.multiplicity import adjust
from evalstats.stats.proportions import most_events, wilson
from evalstats.stats.ranks import critical_difference, friedman, maximal_cliques, nemenyi, sign_test, wilcoxon
from evalstats.stats.t_tests import corrected_t, paired_t, welch_t
from tests.samples import FOREST, KNN, t_estimate

A, B = np.array(FOREST), np.array(KNN)


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [(paired_t(A, B), stats.ttest_rel(A, B)), (welch_t(A, B[:6]), stats.ttest_ind(A, B[:6], equal_var=False))],
)
def test_t_tests_equal_scipy(ours, theirs):
    assert (ours.statistic, ours.p_value, ours.df) == pytest.approx((theirs.statistic, theirs.pvalue, theirs.df))
    assert ours.bounds(0.025) == pytest.approx(tuple(theirs.confidence_interval()))


def test_the_corrected_t_and_its_posterior_equal_baycomp():
    assert rope_probabilities(corrected_t(A, B, 1 / 9), 0.01) == pytest.approx(baycomp.two_on_single(A, B, rope=0.01))


@pytest.mark.parametrize("kind", [np.float64, np.float32])
def test_rounding_noise_is_no_variance(kind):
    shifted = (A - 0.02).astype(kind).astype(float)
    assert np.isnan(corrected_t(A.astype(kind).astype(float), shifted, 1 / 9).p_value)


def test_the_widest_estimate_has_bounds_that_are_quantiles_of_its_posterior():
    parts = t_estimate(1, 0.4, df=4), t_estimate(1, 0.5, df=200)
    widest = Widest(*parts)
    assert widest.p_value == max(part.p_value for part in parts)
    for tail in (0.2, 0.025, 0.001):  # the wider part changes along the way
        low, high = widest.bounds(tail)
        assert (widest.below(low), widest.below(high)) == pytest.approx((tail, 1 - tail))


def test_tango_equals_the_r_package_contingencytables():
    """Its test of the Cavo et al. (2012) table: 6 and 16 discordant pairs of 161."""
    assert McNemar(6, 16, 161).bounds(0.025) == pytest.approx((-0.1240, -0.0054), abs=5e-5)


@pytest.mark.parametrize(("only_a", "only_b"), [*product([0, 1, 7], [0, 3]), (10, 0), (0, 10)])
def test_mcnemar_is_the_exact_binomial_test_and_its_bounds_hold_the_estimate(only_a, only_b):
    estimate = McNemar(only_a, only_b, 10)
    assert estimate.p_value == pytest.approx(stats.binomtest(only_a, only_a + only_b).pvalue if only_a + only_b else 1)
    low, high = estimate.bounds(0.025)
    assert -1 <= low <= estimate.value <= high <= 1
    assert high - low > 0.2


def test_cochrans_q_equals_mlxtend():
    from mlxtend.evaluate import cochrans_q

    wrong = np.random.default_rng(0).random((80, 3)) < [0.1, 0.2, 0.3]
    ours = cochran_q(wrong)
    assert (ours["q"], ours["p_value"]) == pytest.approx(cochrans_q(np.zeros(80, int), *wrong.T.astype(int)))


def test_binomial_bounds_equal_scipy():
    result = stats.binomtest(3, 50)
    assert wilson(3 / 50, 50, 0.05) == pytest.approx(tuple(result.proportion_ci(method="wilson")))
    assert most_events(3, 50, 0.025) / 50 == pytest.approx(result.proportion_ci(method="exact").high)


def test_the_632_rules_give_efron_and_tibshiranis_example():
    """Nearest neighbour on labels that are noise: no apparent error, and a true error of one half."""
    assert point632(0, 0.5) == pytest.approx(0.316)
    assert point632_plus(0, 0.5, 0.5) == pytest.approx(0.5)
    assert point632_plus(0, 0.6, 0.5) == pytest.approx(0.632 * 0.6 + 0.368 * 0.5)
    assert point632_plus(0.2, 0.1, 0.5) == pytest.approx(point632(0.2, 0.1))


def test_holm_equals_statsmodels_and_a_missing_p_value_still_counts():
    p_values = np.random.default_rng(0).random(15) ** 4
    assert adjust(p_values, "holm") == pytest.approx(multipletests(p_values, method="holm")[1])
    assert adjust(np.array([0.03, np.nan]), "holm") == pytest.approx([0.06, np.nan], nan_ok=True)


@pytest.mark.parametrize(
    ("correction", "expected"),
    [
        ("hochberg", [0.04, 0.04, 0.04, 0.04]),
        ("bonferroni", [0.04, 0.08, 0.12, 0.16]),
        ("benjamini_hochberg", [0.04] * 4),
    ],
)
def test_other_corrections_equal_r_p_adjust(correction, expected):
    assert adjust(np.array([0.01, 0.02, 0.03, 0.04]), correction) == pytest.approx(expected)


def test_shaffers_multipliers_for_five_models_are_those_of_garcia_and_herrera():
    p_values = 10.0 ** np.arange(-11, -1)
    assert adjust(p_values, "shaffer") / p_values == pytest.approx([10, 6, 6, 6, 6, 4, 4, 3, 2, 1])


def test_friedman_and_nemenyi_equal_scipy_scikit_posthocs_and_demsar():
    scores = np.random.default_rng(0).integers(0, 6, (14, 4)) + np.arange(4)
    ranks = stats.rankdata(scores, axis=1)
    assert tuple(friedman(ranks).values())[:2] == pytest.approx(tuple(stats.friedmanchisquare(*scores.T)))
    theirs = scikit_posthocs.posthoc_nemenyi_friedman(scores).to_numpy()[0, 1:]
    assert nemenyi(ranks.mean(axis=0)[1:] - ranks.mean(axis=0)[0], 4, 14) == pytest.approx(theirs, abs=1e-6)
    assert critical_difference(4, 14, 0.05) == pytest.approx(1.25, abs=0.005)


@pytest.mark.parametrize("datasets", [5, 9, 14, 50, 51])
def test_wilcoxon_and_sign_tests_of_many_pairs_equal_scipy_on_each(datasets):
    differences = np.random.default_rng(datasets).normal(0.6, 1, (4, datasets))
    differences[2:] = differences[2:].round(1)
    differences[3, 0] = 0
    assert wilcoxon(differences)[0] == pytest.approx([stats.wilcoxon(pair).pvalue for pair in differences])
    signs = [stats.binomtest((pair > 0).sum(), (pair != 0).sum()).pvalue for pair in differences]
    assert sign_test(differences)[0] == pytest.approx(signs)
    assert wilcoxon(np.zeros((1, datasets)))[0] == sign_test(np.zeros((1, datasets)))[0] == 1


def test_the_bayesian_signed_rank_test_equals_baycomp():
    samples = bayesian.posterior(A, B, 0.023, bayesian.dirichlet_weights(10))
    theirs = baycomp.two_on_multiple(A, B, rope=0.023, nsamples=20_000, random_state=0)
    assert bayesian.probabilities(samples) == pytest.approx(theirs, abs=0.015)


def test_cliques_need_not_be_contiguous():
    linked = np.array([np.isin(range(5), own) for own in ([1], [0, 3], [3], [1, 2], [])])
    assert sorted(maximal_cliques(linked)) == [[0, 1], [1, 3], [2, 3], [4]]


def test_the_spread_of_half_means_is_the_variance_of_the_whole_mean():
    random = np.random.default_rng(0)
    values = random.normal(size=100)
    by_pair = np.array([random.permutation(values).reshape(2, -1).mean(axis=1) for _ in range(5000)])
    assert Halves.of(values.mean(), by_pair).spread == pytest.approx(stats.sem(values) ** 2, rel=0.05)


def test_a_learning_curve_widens_the_interval_only_so_far():
    jackknife = StudentT(0.0, Variance(1.0), df=99)
    steady, drifting, steep = (half_sample_t(jackknife, Halves(10, 1.0, drift), 1.0).scale for drift in (0, 1, 100))
    assert steady < drifting == steep


def test_a_variance_from_the_halves_has_the_degrees_of_freedom_of_their_pairs():
    jackknife = StudentT(0.0, Variance(1.0), df=99)
    steady, unstable = (half_sample_t(jackknife, Halves(10, spread, 0.0), 1.0).df for spread in (1, 1e6))
    assert (steady, unstable) == pytest.approx((99, 10), rel=1e-3)


def test_groups_of_like_size_get_no_allowance():
    assert unseen_group_variance(np.linspace(-1, 1, 9), np.arange(1.0, 10)) == 0
