"""The analogy audit: how much of the score is arithmetic, and how much is the rulebook."""
