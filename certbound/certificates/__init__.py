"""Certified bounds on a model's metrics: exact summaries, certificates, comparisons, monitoring and planning."""

from certbound.certificates.certifying import certify, certify_losses, certify_predictions, certify_scores
from certbound.certificates.comparing import compare, compare_losses, compare_runs, compare_scores, select
from certbound.certificates.engines.arrays import checked_labels
from certbound.certificates.inputs.predictor import Predictor
from certbound.certificates.inputs.rules import BadValueError
from certbound.certificates.methods.search import METHODS
from certbound.certificates.metrics import LOSS_NAMES, METRIC_NAMES, Loss
from certbound.certificates.monitor import Monitor
from certbound.certificates.options import check_delta, check_range
from certbound.certificates.planning import Plan, plan
from certbound.certificates.requirements import gate
from certbound.certificates.saved import verify
from certbound.certificates.summary import LossSummary, RiskCertificate, VerificationError
from certbound.certificates.task import Task
from certbound.certificates.tuning import tune
from certbound.certificates.views.comparison import Comparison
from certbound.certificates.views.gate import Gate
from certbound.certificates.views.release import Release
from certbound.certificates.views.result import Certificate, Result
from certbound.certificates.views.simultaneous import GroupCertificate, Selection
from certbound.certificates.views.threshold import Threshold
from certbound.certificates.views.training import TrainingCertificate

__all__ = [
    "LOSS_NAMES",
    "METHODS",
    "METRIC_NAMES",
    "BadValueError",
    "Certificate",
    "Comparison",
    "Gate",
    "GroupCertificate",
    "Loss",
    "LossSummary",
    "Monitor",
    "Plan",
    "Predictor",
    "Release",
    "Result",
    "RiskCertificate",
    "Selection",
    "Task",
    "Threshold",
    "TrainingCertificate",
    "VerificationError",
    "certify",
    "certify_losses",
    "certify_predictions",
    "certify_scores",
    "check_delta",
    "check_range",
    "checked_labels",
    "compare",
    "compare_losses",
    "compare_runs",
    "compare_scores",
    "gate",
    "plan",
    "select",
    "tune",
    "verify",
]
