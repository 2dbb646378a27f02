"""One kind of picture to a module. Each raises `NothingToDraw` for results that it does not suit."""
