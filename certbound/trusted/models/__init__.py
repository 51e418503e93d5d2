"""The meaning of terms on finite models. Only `judgement` refutes a statement, or finds that hypotheses can hold."""
