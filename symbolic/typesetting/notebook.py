"""Rendering in Jupyter."""


class Typeset:
    """A result that shows itself as formulas in a notebook, and in a notebook's PDF export."""

    def _repr_html_(self) -> str:
        # Imported here, because the descriptions import the classes that inherit this one.
        from gamenoise.symbolic.typesetting import export

        return export.html(self)

    def _repr_latex_(self) -> str:
        from gamenoise.symbolic.typesetting import export

        return export.latex(self)
