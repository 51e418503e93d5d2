"""From a paper's source to relations. Whatever has two readings is refused, never guessed.

`document` finds displays and directives, `lexer` groups their tokens, `chains` cuts a display into steps,
`directives` and `scope` say what the names mean, `ambiguity` and `grammar` turn one side into a formula, and
`relations` and `claims` give each step its assumptions.
"""
