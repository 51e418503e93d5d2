"""Rules about one sample and one class. Each is a tactic: it calls the logic's rules, and a wrong one only fails."""
