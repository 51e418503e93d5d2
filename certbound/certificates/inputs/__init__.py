"""What users hand in: columns, classes, ranges and models, and the rules that each must meet."""
