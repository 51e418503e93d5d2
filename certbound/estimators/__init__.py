"""scikit-learn estimators that come with a certificate."""

from certbound.estimators.complexity import ComplexityRegularizedRegressor
from certbound.estimators.finite_class import certify_finite_class
from certbound.estimators.fitted import certify_fitted
from certbound.estimators.leaks import LeakError
from certbound.estimators.listed import CodedPredictors
from certbound.estimators.norm_regularized import CertifiedKernelRidge, CertifiedLasso, CertifiedSVR
from certbound.estimators.oracle import OracleInequality
from certbound.estimators.wrappers import CertifiedClassifier, CertifiedRegressor

__all__ = [
    "CertifiedClassifier",
    "CertifiedKernelRidge",
    "CertifiedLasso",
    "CertifiedRegressor",
    "CertifiedSVR",
    "CodedPredictors",
    "ComplexityRegularizedRegressor",
    "LeakError",
    "OracleInequality",
    "certify_finite_class",
    "certify_fitted",
]
