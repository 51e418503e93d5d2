"""Statistical learning: uniform convergence, PAC-Bayes, stability, conformal prediction and lower bounds."""
