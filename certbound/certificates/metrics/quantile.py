"""A quantile of the absolute error. Its bound is an order statistic, so it needs no range."""

from certbound.certificates.metrics.description import Description

DESCRIPTIONS = {"error_quantile": Description("{} quantile of the absolute error", parameter="quantile", example=0.9)}
