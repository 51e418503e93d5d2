from .papers import check_paper as check_paper
from .printer import to_latex as to_latex
from .writing.typeset import typeset as typeset
