"""One file for each command. They import the library only when they run, so --help is quick."""
