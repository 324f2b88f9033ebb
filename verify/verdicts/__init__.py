"""From a prediction and its measurements to a verdict."""
