"""The table and buffers in a device's memory, and the launches that train a batch of rounds on them."""

from typing import Any

import torch

from wordkin.training.engine.update import Weights
from wordkin.training.gpu.kernels import add_gradients, apply_gradients
from wordkin.training.gpu.records import TOKENS, Layout
from wordkin.training.word2vec.negatives import BLOCK, Workspace
from wordkin.training.word2vec.plan import Plan

_CHUNKS_IN_BATCH = 2048
_NUMBERS_IN_UPDATE = 1024
_WARPS = {512: 8, 1024: 16}  # by the width of a row, which the warps' registers share; 4 for narrower ones


class Rounds:
    def __init__(self, weights: Weights, dim: int, plan: Plan, space: Workspace, cbow: bool, device: Any) -> None:
        self.layout, self.chunks_in_round = Layout.of(plan.span, plan.window, space.shared), plan.chunks_in_round
        self._dim, self._space, self._cbow = dim, space, cbow
        batch = max(min(_CHUNKS_IN_BATCH, plan.chunks) // plan.chunks_in_round, 1) * plan.chunks_in_round
        self.table = torch.empty(weights.trained_rows().shape, dtype=torch.float32, device=device)
        self.records = self.table.new_zeros(batch, self.layout.size, dtype=torch.int32)
        self.tallies = self.table.new_zeros(batch, -(-plan.span // BLOCK), 2)
        """Each block's loss and number of predictions."""
        self._halves = torch.empty_like(self.table, dtype=torch.float16)
        self._sums = torch.zeros_like(self.table, dtype=torch.int64)
        self._pace = self.table.new_empty(len(self.table))
        self._travel = torch.zeros_like(self._pace, dtype=torch.int64)

    def load(self, weights: Weights) -> None:
        self.table.copy_(torch.from_numpy(weights.trained_rows()))
        self._halves.copy_(self.table)
        self._pace.copy_(torch.from_numpy(weights.pace))

    def launch(self) -> None:
        """Train on the chunks in `records`."""
        layout, space, stride, chunks = self.layout, self._space, self.table.shape[1], self.chunks_in_round
        width = 1 << (stride - 1).bit_length()
        rows = max(_NUMBERS_IN_UPDATE // width, 1)
        updates = -(-(layout.reaches + layout.negatives - 2 * TOKENS) // rows)
        warps = _WARPS.get(width, 4)
        tuning = {"num_warps": warps, "num_stages": 1, "maxnreg": min(2048 // warps, 255)}
        for number in range(len(self.records) // chunks):
            common = self._halves, self._sums, self._travel, self.records, number, *layout, space.vocabulary, stride
            add_gradients[chunks, self.tallies.shape[1]](
                *common, stride, self._dim, self.tallies, space.share_weight, space.share_weight * space.typical_error,
                space.shared, self._cbow, width, **tuning, enable_fp_fusion=True,
            )  # fmt: skip
            apply_gradients[chunks, updates](*common, self.table, self._pace, width, rows, enable_fp_fusion=True)
