"""The tests that `rank` offers, a file each."""

from importlib import import_module

from evalstats.core.errors import unknown
from evalstats.inference.rank_tests.rank_test import RankTest

_FILES = [
    "wilcoxon",
    "nemenyi",
    "sign",
]


def find_rank_test(name: str) -> RankTest:
    # They load scipy.stats, which a comparison must not wait for.
    tests: dict[str, RankTest] = {
        test.name: test for test in (import_module(f"{__name__}.{file}").TEST for file in _FILES)
    }
    if name not in tests:
        raise unknown("test", name, tests)
    return tests[name]
