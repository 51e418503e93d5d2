"""Metrics of predicted classes. Each is a proportion among some of the rows, or a rising function of such."""

from certbound.certificates.metrics.description import Description

DESCRIPTIONS = {
    "zero_one": Description("error rate", "classes", aliases=("0_1", "zero_one_loss", "error_rate")),
    "accuracy": Description("accuracy", "classes", aliases=("accuracy_score", "f1_micro")),
    "balanced_accuracy": Description(
        "balanced accuracy", "classes", aliases=("balanced_accuracy_score", "recall_macro")
    ),
    "precision": Description("precision", "classes", True, "predicted positive", aliases=("precision_score",)),
    "recall": Description("recall", "classes", True, "positive", aliases=("recall_score", "sensitivity")),
    "specificity": Description("specificity", "classes", True, "negative"),
    "f1": Description("F1 score", "classes", True, "positive or predicted positive", aliases=("f1_score",)),
}
