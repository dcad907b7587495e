from .core.errors import EvalstatsError as EvalstatsError
from .core.findings import Finding as Finding
from .core.metrics.metric import Metric as Metric
from .core.predictions import Predictions as Predictions
from .core.scores import Scores as Scores
from .inference.compare import compare as compare
from .inference.comparison import Comparison as Comparison
from .inference.decision import Decision as Decision
from .inference.gate import gate as gate
from .inference.rank import rank as rank
from .inference.ranking import Ranking as Ranking
from .reading.predictions import read_predictions as read_predictions
from .reading.scores import read_scores as read_scores
from .reporting import plots as plots
from .reporting.report import report as report
from .running.evaluate import evaluate as evaluate
from .running.run import Run as Run
from .running.run import load as load
from .running.strategies import Bootstrap as Bootstrap
from .running.strategies import Holdout as Holdout
from .running.strategies import KFold as KFold
from .running.strategies import LeaveOneOut as LeaveOneOut
from .running.strategies import Resubstitution as Resubstitution

__version__: str
