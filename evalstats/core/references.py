"""The works that a methods section can cite. Those of a single test stand in its file."""

from dataclasses import dataclass

from evalstats.core.errors import listing


@dataclass(frozen=True)
class Reference:
    key: str
    authors: tuple[str, ...]  # each as "Family, Given"
    year: int
    title: str
    journal: str
    volume: int
    number: str
    pages: str

    @property
    def short(self) -> str:
        families = [author.partition(",")[0] for author in self.authors]
        return f"{listing(families) if len(families) < 3 else families[0] + ' et al.'}, {self.year}"

    @property
    def full(self) -> str:
        issue = f"({self.number})" if self.number else ""
        return (
            f"{listing(self.authors)} ({self.year}). {self.title}. {self.journal} {self.volume}{issue}, {self.pages}."
        )


Prose = list[str | Reference]  # a reference is cited where it stands

_JASA = "Journal of the American Statistical Association"
_JMLR = "Journal of Machine Learning Research"

# fmt: off
AGARWAL = Reference(
    "agarwal2021", ("Agarwal, R.", "Schwarzer, M.", "Castro, P. S.", "Courville, A.", "Bellemare, M. G."), 2021,
    "Deep reinforcement learning at the edge of the statistical precipice",
    "Advances in Neural Information Processing Systems", 34, "", "29304–29320")
BENAVOLI = Reference(
    "benavoli2017", ("Benavoli, A.", "Corani, G.", "Demšar, J.", "Zaffalon, M."), 2017,
    "Time for a change: a tutorial for comparing multiple classifiers through Bayesian analysis",
    _JMLR, 18, "77", "1–36")
BENJAMINI = Reference(
    "benjamini1995", ("Benjamini, Y.", "Hochberg, Y."), 1995,
    "Controlling the false discovery rate: a practical and powerful approach to multiple testing",
    "Journal of the Royal Statistical Society, Series B", 57, "1", "289–300")
CLOPPER = Reference(
    "clopper1934", ("Clopper, C. J.", "Pearson, E. S."), 1934,
    "The use of confidence or fiducial limits illustrated in the case of the binomial",
    "Biometrika", 26, "4", "404–413")
COCHRAN = Reference(
    "cochran1950", ("Cochran, W. G.",), 1950,
    "The comparison of percentages in matched samples",
    "Biometrika", 37, "3/4", "256–266")
COX = Reference(
    "cox1958", ("Cox, D. R.",), 1958,
    "Two further applications of a model for binary regression",
    "Biometrika", 45, "3/4", "562–565")
DEMSAR = Reference(
    "demsar2006", ("Demšar, J.",), 2006,
    "Statistical comparisons of classifiers over multiple data sets",
    _JMLR, 7, "", "1–30")
EFRON_632 = Reference(
    "efron1997", ("Efron, B.", "Tibshirani, R."), 1997,
    "Improvements on cross-validation: the .632+ bootstrap method",
    _JASA, 92, "438", "548–560")
FRIEDMAN = Reference(
    "friedman1937", ("Friedman, M.",), 1937,
    "The use of ranks to avoid the assumption of normality implicit in the analysis of variance",
    _JASA, 32, "200", "675–701")
HOCHBERG = Reference(
    "hochberg1988", ("Hochberg, Y.",), 1988,
    "A sharper Bonferroni procedure for multiple tests of significance",
    "Biometrika", 75, "4", "800–802")
HOLM = Reference(
    "holm1979", ("Holm, S.",), 1979,
    "A simple sequentially rejective multiple test procedure",
    "Scandinavian Journal of Statistics", 6, "2", "65–70")
HOTHORN = Reference(
    "hothorn2008", ("Hothorn, T.", "Bretz, F.", "Westfall, P."), 2008,
    "Simultaneous inference in general parametric models",
    "Biometrical Journal", 50, "3", "346–363")
IMAN = Reference(
    "iman1980", ("Iman, R. L.", "Davenport, J. M."), 1980,
    "Approximations of the critical region of the Friedman statistic",
    "Communications in Statistics – Theory and Methods", 9, "6", "571–595")
MOGSTAD = Reference(
    "mogstad2024", ("Mogstad, M.", "Romano, J. P.", "Shaikh, A. M.", "Wilhelm, D."), 2024,
    "Inference for ranks with applications to mobility across neighbourhoods and academic achievement across countries",
    "The Review of Economic Studies", 91, "1", "476–518")
SHAFFER = Reference(
    "shaffer1986", ("Shaffer, J. P.",), 1986,
    "Modified sequentially rejective multiple test procedures",
    _JASA, 81, "395", "826–831")
WILSON = Reference(
    "wilson1927", ("Wilson, E. B.",), 1927,
    "Probable inference, the law of succession, and statistical inference",
    _JASA, 22, "158", "209–212")
# fmt: on
