"""Every tuned constant that sets the width of an interval, with the study behind it.

None comes from a paper. The studies are in tests/calibration, and docs/methods.md has the tests. To change a
constant, tune it on other populations than those reported, run `make calibration`, and update tests/test_constants.py.
"""

# The half-sample t-test, for every metric. Its formula is frozen: any change is a new `HalfSampleT.version`.
HALF_SAMPLE_WEIGHT = 1.7  # on the jackknife variance, on the excess variance between halves, and on the size effect
EXPLAINED_WEIGHT = 2.25  # on the variance between halves that the test rows explain
IGNORED_RESOLUTIONS = 2.0  # a gap between halves of this many rows is no sign of instability
FEWEST_PAIRS_OF_HALVES = 5  # with fewer, the guarded t-test is used

# The guarded t-test. Set by `study.py --tuning`, on error, precision, recall, F1 and their averages.
GUARDED_ROW_WEIGHT = 1.3
OWN_SCORE_FACTOR = 3  # much of the variance from training cancels in a difference, and none in one model's score
FEWEST_RESOLUTIONS_PER_ROW = 2  # one model's Wilson interval counts each row as at least this many resolutions
# The weight on the variance between iterations. A learner stabilises its error, but not the side of the boundary on
# which its mistakes fall, so metrics that depend on the side need more. A metric takes that of its nearest kin.
TRAINING_WEIGHT_ERROR = 0.3
TRAINING_WEIGHT_AVERAGED_F1 = 0.6
TRAINING_WEIGHT_F1 = 1.0
TRAINING_WEIGHT_RECALL = 1.7

# One test set. Checked by `study.py` and `metrics_study.py`.
DELONG_FLOOR = 1.9  # the least standard error, in resolutions
ERRORS_PER_JUMP = 1.645  # so that even a one-sided 95% bound spans a jump of the metric at tied scores
# The resolution of a metric of probabilities is the cost of one mistake that gives the true class this probability.
DOUBT = 0.05
COARSE_DOUBT = 1e-15  # for trees and neighbours, whose probabilities are shares of a few rows and can be 0

# Very unequal groups. Set by simulation on lognormal sizes other than those with which `gate_study.py` checks them.
EVEN_ENOUGH = 0.5  # the squared coefficient of variation of the sizes, up to which nothing is added
SIZE_TREND_WEIGHT = 3
MOST_LARGEST_GROUPS = 5

# Seeds, time and data sets. Set by simulation, and checked by `designs_study.py`.
FEW_SEEDS_ALLOWANCE = 8  # a few seeds that happen to agree would otherwise earn the rows' many degrees of freedom
# More cosine components give a narrower interval, which covers less of a slow drift.
FEWEST_COMPONENTS, MOST_COMPONENTS, DAYS_PER_COMPONENT = 4, 12, 90
DRIFT_DF_WEIGHT = 2  # components that happen to be small would otherwise earn the groups' many degrees of freedom
# How often ids that merely restart in each data set are taken for shared items, which only widens an interval.
SHARED_ITEMS_ALPHA = 0.001

# The allowance for the bias of ECE. Checked by `more_metrics_study.py`. A bin's allowance falls by a factor of e as
# its squared gap grows by this many variances. With less, one calibrated bin alone would break a one-sided 95% bound.
BIAS_FADING = 4

# The gate's exact bounds. Checked by `gate_study.py`.
FEW_EVENTS = 10  # the most disagreements that are counted for a metric that is no share of the rows
LOPSIDED = 0.8  # that cap is lifted where the influences' third moment is this share of their absolute third moment
MISTAKE_EXPONENT = 3  # a lesser log loss counts as this power of its share of a confident mistake
UNPLANNED_LOOKS = 5  # a gate that planned one look has spent its alpha; a second at a fifth takes 5% to 6% at most
