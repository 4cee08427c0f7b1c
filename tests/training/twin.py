"""The round engine and its objectives in plain NumPy, one prediction at a time."""

import numpy as np

from wordkin.training.engine.rounds import REACH
from wordkin.training.word2vec.negatives import BLOCK

MASK = 2**64 - 1


def scramble(key, position):
    x = (int(key) + position * 0x9E3779B97F4A7C15) & MASK
    x = ((x ^ x >> 30) * 0xBF58476D1CE4E5B9) & MASK
    x = ((x ^ x >> 27) * 0x94D049BB133111EB) & MASK
    return x ^ x >> 31


def chances(table, word):
    return int(table[min(word, len(table) - 1)])


def passes(sampler, table, position):
    return scramble(sampler.keep_key, position) >> 32 < chances(table, sampler.ids[position])


def negative(sampler, position):
    bits = scramble(sampler.noise_key, position)
    word = (bits >> 32) * len(sampler.noise) >> 32
    word = word if bits & 0xFFFFFFFF < sampler.noise[word, 0] else int(sampler.noise[word, 1])
    return word, (scramble(bits, 1) >> 32) / 2**32 < chances(sampler.learn, word) / chances(sampler.keep, word)


def windows(sampler):
    """For each chunk, its kept positions with the positions in their windows. Lines, not chunks, bound windows."""
    lines, chunks = [[]], {}
    for position, word in enumerate(sampler.ids.tolist()):
        if word < 0:
            lines.append([])
        elif passes(sampler, sampler.keep, position):
            lines[-1].append(position)
    for line in lines:
        for i, position in enumerate(line):
            chunk = position // sampler.span
            radius = 1 + ((scramble(sampler.radius_key, chunk) & 0xFFFFFFFF) + sampler.epoch) % sampler.window
            chunks.setdefault(chunk, []).append((position, line[max(i - radius, 0) : i] + line[i + 1 : i + 1 + radius]))
    return chunks


def chunk_gradients(method, table, objective, space, chunk, centres, by_block):
    """Gradients by (row, occurrence), with the loss and the number of predictions.

    With `by_block`, as on a GPU, a token that two blocks reach gets a gradient from each.
    """
    sampler = objective.sampler
    ids, words, gradients, loss, predictions = sampler.ids, len(sampler.noise), {}, 0.0, 0

    def rows_of(word):
        return (
            objective.members.rows[slice(*objective.members.bounds[word : word + 2])] if method == "subword" else [word]
        )

    def rows_taught(position):
        """A common n-gram gets the gradient only if the token is lucky."""
        own, *ngrams = rows_of(ids[position])
        luck = scramble(sampler.keep_key, ~chunk)
        for earlier, _ in centres if ngrams else ():
            luck = scramble(luck, 1) if earlier < position and passes(sampler, sampler.learn, earlier) else luck
        return [own, *(row for row in ngrams if luck >> 32 < chances(objective.members.learn, row - 2 * words - 1))]

    def add(row, occurrence, gradient, place=0):
        """An occurrence is a position in the corpus, or (block, place) for a negative."""
        if row == 2 * words or (
            learn[occurrence[1]] if type(occurrence) is tuple else passes(sampler, sampler.learn, occurrence)
        ):
            key = row, occurrence, place, by_block and block
            gradients[key] = gradients.get(key, 0) + gradient

    for block in range(-(-len(centres) // BLOCK) if any(window for _, window in centres) else 0):
        first = chunk * len(space.negatives) + block * (space.shared + 1)
        drawn, learn = zip(*(negative(sampler, first + j) for j in range(space.shared)), strict=True)
        gap = table[[words + word for word in drawn]].mean(axis=0) - table[2 * words]
        add(2 * words, block, gap)
        for centre, window in centres[block * BLOCK : (block + 1) * BLOCK]:
            tasks = [([centre], target) for target in window] if method != "cbow" else [(window, centre)]
            for inputs, target in tasks if window else []:
                hidden = np.mean([table[rows_of(ids[position])].mean(axis=0) for position in inputs], axis=0)
                pull = space.share_weight * space.shared * space.typical_error * gap
                outputs = [(ids[target], target, 1, 1.0)]
                outputs += [
                    (word, (block, j), 0, space.share_weight) for j, word in enumerate(drawn) if word != ids[target]
                ]
                for word, occurrence, label, weight in outputs:
                    chance = 1 / (1 + np.exp(-hidden @ table[words + word]))
                    loss -= weight * np.log(chance if label else 1 - chance)
                    pull = pull + weight * (label - chance) * table[words + word]
                    add(words + word, occurrence, weight * (label - chance) * hidden)
                for position in inputs:
                    for place, row in enumerate(rows_taught(position)):
                        add(row, position, pull / len(inputs), place)
                predictions += 1
    return gradients, loss, predictions


def apply(table, gradients, pace, rate):
    """`gradients` is a list of (row, gradient)."""
    travel = np.zeros(len(table))
    for row, gradient in gradients:
        travel[row] += np.linalg.norm(gradient)
    for row, gradient in gradients:
        table[row] += min(rate * pace[row], REACH / max(travel[row], 1e-30)) * gradient


def run(method, table, pace, objective, space, order, chunks_in_round, rates, by_block=False):
    chunks, tallies, starts = windows(objective.sampler), [], range(0, len(order), chunks_in_round)
    for number, start in enumerate(starts):
        pending = []
        for chunk in order[start : start + chunks_in_round].tolist():
            centres = chunks.get(chunk, [])
            gradients, *tally = chunk_gradients(method, table, objective, space, chunk, centres, by_block)
            pending += [(row, gradient) for (row, *_), gradient in gradients.items()]
            tallies.append(tally)
        apply(table, pending, pace, rates[0] + (rates[1] - rates[0]) * number / len(starts))
    return np.array(tallies)
