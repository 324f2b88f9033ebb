"""From SymPy expressions to boxes."""
