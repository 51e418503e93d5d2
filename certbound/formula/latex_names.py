r"""Variable names and how they are set: `f_hat_n` is `\widehat{f}_n`, `delta` is `\delta`, `R_star` is `R^*`."""

import re
from functools import lru_cache

GREEK = frozenset(
    re.findall(
        r"\w+",
        """alpha beta gamma delta epsilon varepsilon zeta eta theta vartheta iota kappa varkappa lambda mu nu xi pi
        varpi rho varrho sigma varsigma tau upsilon phi varphi chi psi omega ell
        Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega""",
    )
)
ABBREVIATIONS = {"eps": "varepsilon", "lam": "lambda", "lamda": "lambda", "Lam": "Lambda"}
ACCENTS = {
    "cal": r"\mathcal",
    "frak": r"\mathfrak",
    "bold": r"\boldsymbol",
    "hat": r"\widehat",
    "tilde": r"\widetilde",
    "bar": r"\overline",
    "under": r"\underline",
    "check": r"\check",
    "dot": r"\dot",
}
MARKS = {"star": "*", "prime": r"\prime", "dagger": r"\dagger"}


def script(text: str) -> str:
    """The argument of `^` or `_`."""
    return text if len(text) == 1 else f"{{{text}}}"


def spelled_out(name: str) -> str:
    return r"\mathit{" + re.sub(r"[^A-Za-z0-9]", lambda _: r"\_", name) + "}"


@lru_cache(maxsize=4096)
def name_to_latex(name: str) -> str:
    parts = re.fullmatch(r"([A-Za-z]+)(\d*)((?:_[A-Za-z0-9]+)*)", name)
    if parts is None:
        return spelled_out(name)
    text, suffixes = _letter(parts[1]) or spelled_out(parts[1]), parts[3].split("_")[1:]
    while suffixes and suffixes[0] in ACCENTS:
        text = f"{ACCENTS[suffixes.pop(0)]}{{{text}}}"
    marks = "".join(MARKS[suffix] for suffix in suffixes if suffix in MARKS)
    indices = [_index(index) for index in (parts[2], *suffixes) if index and index not in MARKS]
    if indices:
        text += "_" + script(",".join(indices))
    return text + ("'" if marks == r"\prime" else "^" + script(marks) if marks else "")


def _letter(word: str) -> str | None:
    word = ABBREVIATIONS.get(word, word)
    return "\\" + word if word in GREEK else word if len(word) == 1 else None


def _index(word: str) -> str:
    if word in ("inf", "oo"):
        return r"\infty"
    return _letter(word) or (rf"\mathrm{{{word}}}" if len(word) > 2 and word.isalpha() else word)
