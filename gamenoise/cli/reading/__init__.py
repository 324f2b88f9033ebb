"""From what was typed to the objects of the library. Nothing typed is executed."""
