"""The logistic loss and its gradient, from exactly rounded operations only: a maths library's exp and log
differ between machines in the last bit."""

import math
from typing import Any

from llvmlite import ir

from wordkin.simd.ir import INT, LONG, Code, cgutils, types
from wordkin.simd.jit import instruction

BATCH = 16
_POWER_OF_TWO = [math.log(2) ** n / math.factorial(n) for n in range(5)]  # Taylor series on [-1/2, 1/2]
_ARTANH = [2.0, 2 / 3, 2 / 5, 2 / 7]  # log(1 + e) = 2 artanh(e / (2 + e))
_ROUNDER = 1.5 * 2**23  # adding this leaves the nearest integer in a float's low bits
_SATURATED = 30.0  # keeps gradients clear of denormal numbers, which are slow


@instruction
def logistic_errors(_: Any, scores: Any, weights: Any, at: Any, count: Any) -> Any:
    """Replace scores[at : at + count] by weight * (label - sigmoid(score)), and return the weighted loss.

    A positive weight means label 1 and a negative one label 0. `count` is a multiple of BATCH.
    """

    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        code = Code(context, builder)
        scores_value, weights_value, at, count = arguments
        zero, one = code.constant(0, BATCH), code.constant(1, BATCH)
        loss = code.variable(zero)
        with cgutils.for_range_slice(builder, at, builder.add(at, count), LONG(BATCH)) as (index, _):
            place = code.address(scores, scores_value, index)
            score, weight = code.load(place, BATCH), code.load(code.address(weights, weights_value, index), BATCH)
            margin = builder.select(builder.fcmp_ordered("<", weight, zero), builder.fneg(score), score)
            wrong = builder.fcmp_ordered("<", margin, zero)
            size = code.math("fabs", score)
            small = _exp_of_minus(code, size)
            error = builder.fdiv(builder.select(wrong, one, small), builder.fadd(one, small))
            code.store(builder.fmul(weight, error), place)
            ratio = builder.fdiv(small, builder.fadd(code.constant(2, BATCH), small))
            series = _polynomial(code, _ARTANH, builder.fmul(ratio, ratio))
            softplus = code.math("fma", ratio, series, builder.select(wrong, size, zero))
            code.accumulate(loss, code.math("fabs", weight), softplus)
        return code.total(builder.load(loss))

    return types.float32(scores, weights, types.intp, types.intp), generate


def _exp_of_minus(code: Code, size: Any) -> Any:
    builder, integers = code.builder, ir.VectorType(INT, BATCH)
    limit, rounder = code.constant(_SATURATED, BATCH), code.constant(_ROUNDER, BATCH)
    size = builder.select(builder.fcmp_ordered("<", size, limit), size, limit)
    power = builder.fmul(size, code.constant(-1 / math.log(2), BATCH))
    shifted = builder.fadd(power, rounder)
    fraction = _polynomial(code, _POWER_OF_TWO, builder.fsub(power, builder.fsub(shifted, rounder)))
    exponent = builder.shl(builder.bitcast(shifted, integers), code.constant(23, BATCH, INT))
    return builder.bitcast(builder.add(builder.bitcast(fraction, integers), exponent), size.type)


def _polynomial(code: Code, coefficients: list[float], x: Any) -> Any:
    value = code.constant(coefficients[-1], BATCH)
    for coefficient in reversed(coefficients[:-1]):
        value = code.math("fma", value, x, code.constant(coefficient, BATCH))
    return value
