"""From a paper's source to claims. What has two readings keeps both, and what is not understood stays opaque.

`document` finds the formulas and `prose` the sentences; `lexer` groups tokens, and `chains` cuts a display into steps.
`parser` turns a side into a term, `sorts` and `elaboration` say what its symbols are, and `meaning` gives it to the
kernel. `directives` and `scope` hold what the author declares, and `context` what the paper itself has said.
"""
