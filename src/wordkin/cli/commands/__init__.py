"""Each module here has a Typer `app`, whose commands become wordkin's."""
