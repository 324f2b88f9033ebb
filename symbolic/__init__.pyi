from .typesetting.export import latex as latex
