"""Made-up text in which it is known what changed."""

import random

TOPICS = {
    topic: [f"{topic}{letter}" for letter in "abcdefghijklmnopqrst"] for topic in ("river", "money", "farm", "war")
}
QUICK = {"dim": 16, "epochs": 3, "controls": 2, "threads": 1}


def documents(number, seed, money=0.0, lines=3):
    """Each document keeps to a topic. "mill" belongs to farms, and "bank" to rivers or, by this share, to money."""
    chance, made = random.Random(seed), []
    for _ in range(number):
        topic = chance.choice(list(TOPICS))
        extra = {"river": ["bank"] * (chance.random() >= money), "money": ["bank"] * (chance.random() < money)}
        extra |= {"farm": ["mill"], "war": []}
        sentences = (chance.choices(TOPICS[topic], k=8) + extra[topic] for _ in range(lines))
        made.append("\n".join(" ".join(chance.sample(words, len(words))).capitalize() + "." for words in sentences))
    return made
