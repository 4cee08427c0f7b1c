"""Word arithmetic at every layer of every model, on text that was held out."""
