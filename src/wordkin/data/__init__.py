"""Bundled text and test sets. CREDITS.md names their authors and licences."""

from pathlib import Path

FOLDER = Path(__file__).parent
SHAKESPEARE = FOLDER / "shakespeare.txt.xz"
GOOGLE_ANALOGIES = FOLDER / "google-analogies.txt.xz"
MEN = FOLDER / "men.txt.xz"
FOUR_TOPICS = FOLDER / "four-topics.txt"
