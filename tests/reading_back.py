"""LaTeX and MathML read back as arithmetic, by the rules that a reader of a paper applies."""

import re
from xml.etree import ElementTree

from gamenoise.expressions import exact

_GREEK = {"\N{GREEK SMALL LETTER ALPHA}": "alpha", "\N{GREEK SMALL LETTER LAMDA}": "lambda"}
_SIGNS = str.maketrans({"\N{INVISIBLE TIMES}": "*"})
_FUNCTIONS = "ln|exp|tanh|sin|sqrt"
_GROUP = r"\{([^{}]*)\}"
_TEX_RULES = [
    (r"\\mathbin\{\\big/\}", "/"),
    (r"\\(times|cdot)", "*"),
    (r"\\uparrow", "^"),
    (r"\\(left|right|[bB]igg?[lr]|quad|,)|\\(begin|end)\{\w+\*\}|&|\\\\|\{\}", " "),
    (rf"\\mathit{_GROUP}", r"\1"),
    (rf"_{_GROUP}", r"_\1"),
]
_NESTED_RULES = [
    (rf"\\frac{_GROUP}{_GROUP}", r"((\1)/(\2))"),
    (rf"\\sqrt{_GROUP}", r" sqrt(\1)"),
    (rf"\^{_GROUP}", r"^(\1)"),
]


def from_tex(latex):
    for pattern, replacement in _TEX_RULES:
        latex = re.sub(pattern, replacement, latex)
    while "{" in latex:
        before = latex
        for pattern, replacement in _NESTED_RULES:
            latex = re.sub(pattern, replacement, latex)
        assert latex != before, latex
    return _with_products(latex.replace("\\", " "))


def from_mathml(markup):
    return _with_products(_typed(ElementTree.fromstring(f"<math>{markup}</math>")))


def _typed(element):
    parts = [_typed(child) for child in element]
    patterns = {
        "mfrac": "(({})/({}))",
        "msqrt": " sqrt({})",
        "msub": "{}_{}",
        "msup": "{}^({})",
        "msubsup": "{}_{}^({})",
    }
    if element.tag in patterns:
        return patterns[element.tag].format(*parts)
    text = (element.text or "").replace("\N{UPWARDS ARROW}", "^").translate(_SIGNS)
    return " ".join(parts) or _GREEK.get(text, text)


def _with_products(text):
    """What stands side by side is multiplied, and tanh^2(x) is the square of tanh(x)."""
    text = re.sub(r"\s+", " ", text)
    while power := re.search(rf"({_FUNCTIONS}) ?\^\((\d+)\) ?\(", text):
        depth, end = 1, power.end()
        while depth:
            depth, end = depth + {"(": 1, ")": -1}.get(text[end], 0), end + 1
        argument = text[power.end() - 1 : end]
        text = f"{text[: power.start()]}({power[1]}{argument}^{power[2]}){text[end:]}"
    text = re.sub(r"(?<=[\w)]) (?=[\w(])|(?<=\))(?=[\w(])", "*", text)
    return exact(re.sub(rf"\b({_FUNCTIONS})\*\(", r"\1(", text))
