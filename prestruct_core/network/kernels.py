"""The arithmetic of masked networks, compiled. `Engine` is the way in.

A batch is worked with its rows innermost, so that every loop over them is vectorised. The kernels call each
other, so they share a file: numba's cache does not notice a change to a callee elsewhere.
"""

from functools import partial
from typing import NamedTuple

import numpy as np
from numba import njit

TANH, SIGMOID, RELU, POTTS = range(4)
SQUARED, CROSS_ENTROPY, LOGISTIC_SQUARED = range(3)
SCORE, SUM, ADAM, DELTA_BAR_DELTA = range(4)
BLAS_FROM = 96  # weights in a patch from which a matrix product beats plain loops

f32 = np.float32
ZERO, HALF, ONE, TINY = f32(0), f32(0.5), f32(1), f32(1e-30)
LN2 = float(np.log(2))
MATH = {"reassoc", "contract", "arcp", "nsz"}  # all of fastmath that still lets a divergence show as NaN
kernel = njit(cache=True, nogil=True, fastmath=MATH, error_model="numpy", no_cfunc_wrapper=True, _nrt=False)
helper = partial(njit, fastmath=MATH, error_model="numpy", no_cpython_wrapper=True, no_cfunc_wrapper=True)
# Counting references to arrays would cost a small network more than its arithmetic. Unless inlined, a
# helper is another copy when just compiled than when loaded from the cache, and rounds differently.
inner = helper(_nrt=False, forceinline=True)


class Work(NamedTuple):
    """A network's wiring, and room for one batch. Each block has its own run of nodes."""

    patches: np.ndarray  # start, first source node, sources, first sink node, sinks, is first, is last
    wiring: np.ndarray  # the feature behind each input node, and the unit behind each output node
    heads: np.ndarray  # for each output: first unit, units, loss
    activation: int
    penalty: np.float32
    precisions: np.ndarray  # a factor on each output's squared loss
    batch: np.ndarray  # features, then targets, then each output's row weights
    nodes: np.ndarray
    deltas: np.ndarray
    outputs: np.ndarray
    slopes: np.ndarray  # of the loss, by output unit
    spare: np.ndarray  # one value for each row
    losses: np.ndarray  # each output's weighted sum, then the Potts information in nats, times its rows


@inner
def _gather(work: Work, rows: np.ndarray, order: np.ndarray, begin: int) -> int:
    batch = work.batch
    count = min(batch.shape[1], len(order) - begin)
    for r in range(count):
        row = np.uint64(order[np.uint64(begin + r)])
        for c in range(rows.shape[1]):
            batch[c, r] = rows[row, c]
    for c in range(rows.shape[1]):
        for r in range(count, batch.shape[1]):
            batch[c, r] = ZERO
    return count


@inner
def _tanh(x: np.float32) -> np.float32:
    """Lambert's continued fraction, within 1e-6. Unlike the library's tanh it is vectorised."""
    x = f32(7.6) if x > f32(7.6) else x
    x = f32(-7.6) if x < f32(-7.6) else x
    s = x * x
    odd = ((((s + f32(2145)) * s + f32(675675)) * s + f32(64324260)) * s + f32(1964187225)) * s
    even = ((((f32(66) * s + f32(45045)) * s + f32(7567560)) * s + f32(413513100)) * s + f32(6547290750)) * s
    return x * (odd + f32(13749310575)) / (even + f32(13749310575))


@inner
def _exp(x: np.float32) -> np.float32:
    """For x from -87 to 87, within 3e-7: a power of two times a Taylor series. It is vectorised."""
    power = np.floor(x * f32(1.442695) + HALF)
    r = f32(np.float64(x) - np.float64(power) * LN2)
    series = ((((r * f32(1 / 720) + f32(1 / 120)) * r + f32(1 / 24)) * r + f32(1 / 6)) * r + HALF) * r + ONE
    return (series * r + ONE) * np.int32((np.int32(power) + 127) << 23).view(np.float32)


@inner
def _log(x: np.float32) -> np.float32:
    """For normal x above 0: the power of two, and the series of artanh for the rest. It is vectorised."""
    bits = f32(x).view(np.int32)
    power = np.int32(np.int32(bits - 0x3F3504F3) >> 23)  # leaves a factor from 1/sqrt(2) to sqrt(2)
    rest = np.int32(bits - (power << 23)).view(np.float32)
    z = (rest - ONE) / (rest + ONE)
    s = z * z
    return f32(power) * f32(LN2) + z * (((s * f32(2 / 7) + f32(2 / 5)) * s + f32(2 / 3)) * s + f32(2))


@inner
def _softmax(values: np.ndarray, first: int, count: int, spare: np.ndarray) -> None:
    width = values.shape[1]
    for r in range(width):
        spare[r] = values[first, r]
    for j in range(first + 1, first + count):
        for r in range(width):
            spare[r] = max(spare[r], values[j, r])
    for j in range(first, first + count):
        for r in range(width):
            x = values[j, r] - spare[r]
            values[j, r] = _exp(f32(-40) if x < f32(-40) else x)
    for r in range(width):
        spare[r] = ZERO
    for j in range(first, first + count):
        for r in range(width):
            spare[r] += values[j, r]
    for j in range(first, first + count):
        for r in range(width):
            values[j, r] /= spare[r]


@helper(_nrt=True)
def _mix_large(
    out: np.ndarray, to: int, n_to: int, of: int, n_of: int, weights: np.ndarray, back: bool
) -> None:
    if back:
        np.dot(weights[: n_to * n_of].reshape(n_of, n_to).T, out[of : of + n_of], out[to : to + n_to])
    else:
        np.dot(weights[: n_to * n_of].reshape(n_to, n_of), out[of : of + n_of], out[to : to + n_to])


@inner
def _mix(out: np.ndarray, to: int, n_to: int, of: int, n_of: int, weights: np.ndarray, back: bool) -> None:
    """out[to:] = W @ out[of:], for the patch W that `weights` starts with; transposed on the way back."""
    if n_to * n_of >= BLAS_FROM and min(n_to, n_of) > 4:
        _mix_large(out, to, n_to, of, n_of, weights, back)
        return
    to_step, of_step = (1, n_to) if back else (n_of, 1)
    for j in range(n_to):
        sink = np.uint64(to + j)
        for i in range(0, n_of, 4):
            # Four sources at a time save passes; past the end, the last is repeated with weight 0.
            i1, i2, i3 = min(i + 1, n_of - 1), min(i + 2, n_of - 1), min(i + 3, n_of - 1)
            at = j * to_step
            a = weights[at + i * of_step]
            b = weights[at + i1 * of_step] if i1 > i else ZERO
            c = weights[at + i2 * of_step] if i2 > i1 else ZERO
            d = weights[at + i3 * of_step] if i3 > i2 else ZERO
            w, x, y, z = np.uint64(of + i), np.uint64(of + i1), np.uint64(of + i2), np.uint64(of + i3)
            if i == 0:
                for r in range(out.shape[1]):
                    out[sink, r] = a * out[w, r] + b * out[x, r] + c * out[y, r] + d * out[z, r]
            else:
                for r in range(out.shape[1]):
                    out[sink, r] += a * out[w, r] + b * out[x, r] + c * out[y, r] + d * out[z, r]


@inner
def _forward(work: Work, parameters: np.ndarray) -> None:
    batch, nodes, outputs, patches = work.batch, work.nodes, work.outputs, work.patches
    width = nodes.shape[1]
    for t in range(len(outputs)):
        bias = parameters[len(parameters) - len(outputs) + t]
        for r in range(width):
            outputs[t, r] = bias
    for p in range(len(patches)):
        start, source, sources = patches[p, 0], patches[p, 1], patches[p, 2]
        sink, sinks = patches[p, 3], patches[p, 4]
        if patches[p, 5]:
            for i in range(source, source + sources):
                feature = work.wiring[i]
                for r in range(width):
                    nodes[i, r] = batch[feature, r]
        _mix(nodes, sink, sinks, source, sources, parameters[start:], np.bool_(False))
        for j in range(sink, sink + sinks):
            if patches[p, 6]:
                t = work.wiring[j]
                for r in range(width):
                    outputs[t, r] += nodes[j, r]
                continue
            bias = parameters[start + sinks * sources + j - sink]
            if work.activation <= SIGMOID:
                scale, shift = (ONE, ZERO) if work.activation == TANH else (HALF, HALF)
                for r in range(width):
                    nodes[j, r] = shift + scale * _tanh(scale * (nodes[j, r] + bias))
            else:
                floor = ZERO if work.activation == RELU else f32(-np.inf)
                for r in range(width):
                    x = nodes[j, r] + bias
                    nodes[j, r] = floor if x < floor else x
        if work.activation == POTTS and not patches[p, 6]:
            _softmax(nodes, sink, sinks, work.spare)


@inner
def _score(work: Work) -> None:
    """Add up the losses and set their slopes. `outputs` become predictions: classes, probabilities."""
    batch, outputs, slopes, heads = work.batch, work.outputs, work.slopes, work.heads
    width = batch.shape[1]
    for h in range(len(heads)):
        first, count, loss = heads[h, 0], heads[h, 1], heads[h, 2]
        weight = len(batch) - len(heads) + h
        target = len(batch) - len(heads) - len(outputs) + first
        total, precision = ZERO, work.precisions[h]
        if loss == CROSS_ENTROPY:
            _softmax(outputs, first, count, work.spare)
            for k in range(count):
                for r in range(width):
                    slopes[first + k, r] = batch[weight, r] * (outputs[first + k, r] - batch[target + k, r])
                    if batch[target + k, r] > ZERO:
                        total -= batch[weight, r] * np.log(outputs[first + k, r])
        else:
            if loss == LOGISTIC_SQUARED:
                for r in range(width):
                    outputs[first, r] = HALF + HALF * _tanh(HALF * outputs[first, r])
            for r in range(width):
                y = outputs[first, r]
                error = y - batch[target, r]
                slope = precision * batch[weight, r] * error
                slopes[first, r] = slope if loss == SQUARED else slope * y * (ONE - y)
                total += HALF * slope * error
        work.losses[h] += total


@inner
def _potts_backward(work: Work, first: int, count: int, penalty: np.float32) -> None:
    """Through a softmax layer, adding the slope of its mutual information with the batch's rows."""
    nodes, deltas, spare, batch = work.nodes, work.deltas, work.spare, work.batch
    width, weight = nodes.shape[1], len(batch) - len(work.heads)
    rows = TINY
    for r in range(width):
        spare[r] = ZERO
        rows += batch[weight, r]
    for j in range(first, first + count):
        mean, information = TINY, ZERO
        for r in range(width):
            mean += batch[weight, r] * nodes[j, r] / rows
        for r in range(width):
            surprise = batch[weight, r] * _log(nodes[j, r] / mean)
            information += nodes[j, r] * surprise
            deltas[j, r] += penalty * surprise
            spare[r] += nodes[j, r] * deltas[j, r]
        work.losses[len(work.heads)] += information
    for j in range(first, first + count):
        for r in range(width):
            deltas[j, r] = nodes[j, r] * (deltas[j, r] - spare[r])


@inner
def _backward(work: Work, parameters: np.ndarray, penalty: np.float32) -> None:
    """From `slopes`, the slope by each unit's summed input."""
    nodes, deltas, patches = work.nodes, work.deltas, work.patches
    width = nodes.shape[1]
    for p in range(len(patches) - 1, -1, -1):
        start, source, sources = patches[p, 0], patches[p, 1], patches[p, 2]
        sink, sinks = patches[p, 3], patches[p, 4]
        if patches[p, 6]:
            for j in range(sink, sink + sinks):
                t = work.wiring[j]
                for r in range(width):
                    deltas[j, r] = work.slopes[t, r]
        if patches[p, 5]:
            continue
        _mix(deltas, source, sources, sink, sinks, parameters[start:], np.bool_(True))
        if work.activation == POTTS:
            _potts_backward(work, source, sources, penalty)
            continue
        low = -ONE if work.activation == TANH else ZERO
        for i in range(source, source + sources):
            if work.activation == RELU:
                for r in range(width):
                    deltas[i, r] = deltas[i, r] if nodes[i, r] > ZERO else ZERO
            else:
                for r in range(width):
                    deltas[i, r] *= (ONE - nodes[i, r]) * (nodes[i, r] - low)


@helper(_nrt=True)
def _outer_large(deltas: np.ndarray, nodes: np.ndarray, out: np.ndarray) -> None:
    np.dot(deltas, nodes.T, out[: len(deltas) * len(nodes)].reshape(len(deltas), len(nodes)))


@inner
def _row_sums(values: np.ndarray, first: int, count: int, out: np.ndarray, at: int) -> None:
    for j in range(count):
        total = ZERO
        for r in range(values.shape[1]):
            total += values[first + j, r]
        out[at + j] = total


@inner
def _weight_slopes(work: Work, gradient: np.ndarray) -> None:
    """After `_backward`, set `gradient` to that of the batch's summed loss."""
    nodes, deltas, patches = work.nodes, work.deltas, work.patches
    for p in range(len(patches)):
        start, source, sources = patches[p, 0], patches[p, 1], patches[p, 2]
        sink, sinks = patches[p, 3], patches[p, 4]
        if sinks * sources >= BLAS_FROM and min(sinks, sources) > 4:
            _outer_large(deltas[sink : sink + sinks], nodes[source : source + sources], gradient[start:])
        else:
            for j in range(sinks):
                for i in range(sources):
                    total = ZERO
                    for r in range(nodes.shape[1]):
                        total += deltas[sink + j, r] * nodes[source + i, r]
                    gradient[start + j * sources + i] = total
        if not patches[p, 6]:
            _row_sums(deltas, sink, sinks, gradient, start + sinks * sources)
    _row_sums(work.slopes, np.int64(0), len(work.slopes), gradient, len(gradient) - len(work.slopes))


@kernel
def predict(work: Work, parameters: np.ndarray, features: np.ndarray, out: np.ndarray) -> None:
    width = work.batch.shape[1]
    for begin in range(0, out.shape[1], width):
        count = min(width, out.shape[1] - begin)
        for c in range(len(features)):
            for r in range(count):
                work.batch[c, r] = features[c, np.uint64(begin + r)]
        _forward(work, parameters)
        for t in range(len(out)):
            for r in range(count):
                out[t, np.uint64(begin + r)] = work.outputs[t, r]


@kernel
def fill_jacobian(work: Work, parameters: np.ndarray, unit: int, head: int, jacobian: np.ndarray) -> None:
    """One output unit's factor J of the Gauss-Newton matrix J Jᵀ, on the batch last given a gradient."""
    nodes, deltas, patches, slopes, outputs = work.nodes, work.deltas, work.patches, work.slopes, work.outputs
    width, weight = nodes.shape[1], len(work.batch) - len(work.heads) + head
    first, count, loss = work.heads[head, 0], work.heads[head, 1], work.heads[head, 2]
    for t in range(len(slopes)):
        for r in range(width):
            slopes[t, r] = ZERO
    for r in range(width):
        w = work.batch[weight, r]
        if loss == CROSS_ENTROPY:
            # diag(p) - p pᵀ is the sum over the classes k of p_k (e_k - p)(e_k - p)ᵀ.
            root = np.sqrt(w * outputs[unit, r])
            for t in range(first, first + count):
                slopes[t, r] = -root * outputs[t, r]
            slopes[unit, r] += root
        else:
            slopes[unit, r] = np.sqrt(w * work.precisions[head])
    _backward(work, parameters, ZERO)
    for p in range(len(patches)):
        at, source, sources = patches[p, 0], patches[p, 1], patches[p, 2]
        sink, sinks = patches[p, 3], patches[p, 4]
        for j in range(sinks):
            for i in range(sources):
                for r in range(width):
                    jacobian[at + j * sources + i, r] = deltas[sink + j, r] * nodes[source + i, r]
            if not patches[p, 6]:
                for r in range(width):
                    jacobian[at + sinks * sources + j, r] = deltas[sink + j, r]
    for t in range(len(slopes)):
        for r in range(width):
            jacobian[len(jacobian) - len(slopes) + t, r] = slopes[t, r]


@inner
def _adam(parameters: np.ndarray, state: np.ndarray, step: float, rate: float, shrink: float) -> None:
    size = f32(rate * np.sqrt(1 - 0.99**step) / (1 - 0.9**step))
    keep = f32(1 - rate * shrink)
    for p in range(len(parameters)):
        g = state[0, p]
        mean = f32(0.9) * state[1, p] + f32(0.1) * g
        state[1, p] = mean if abs(mean) > TINY else ZERO  # subnormal numbers are slow
        state[2, p] = f32(0.99) * state[2, p] + f32(0.01) * g * g + TINY
        parameters[p] = keep * parameters[p] - size * mean / (np.sqrt(state[2, p]) + f32(1e-8))


@inner
def _delta_bar_delta(parameters: np.ndarray, state: np.ndarray, constants: np.ndarray) -> None:
    rate_gain, momentum_gain, rate_cut, momentum_cut = constants[0], constants[1], constants[2], constants[3]
    gamma, memory, top_rate, top_momentum = constants[4], constants[5], constants[6], constants[7]
    for p in range(len(parameters)):
        g, rate, momentum = state[0, p], state[2, p], state[3, p]
        agreement = state[1, p] * g
        state[1, p] = (1 - memory) * g + memory * state[1, p]
        if agreement > 0:
            boost = np.exp(-gamma * abs(state[1, p])) if gamma else 1.0
            state[2, p] = min(rate + rate_gain * boost, top_rate)
            state[3, p] = min(momentum + momentum_gain * boost, top_momentum)
        elif agreement < 0:
            state[2, p] = rate * (1 - rate_cut)
            state[3, p] = momentum * (1 - momentum_cut)
        state[4, p] = state[3, p] * state[4, p] - state[2, p] * g
        parameters[p] += state[4, p]


@inner
def _keep_or_roll_back(parameters: np.ndarray, state: np.ndarray, constants: np.ndarray, loss: float) -> None:
    """After a pass: note the weights that the best pass began with; return to them after a far worse one."""
    tolerance, best = constants[-2], constants[-1]
    if loss < best:
        constants[-1] = loss
        for p in range(len(parameters)):
            state[6, p] = state[5, p]
    elif tolerance < np.inf and not loss <= tolerance * best:
        for p in range(len(parameters)):
            parameters[p], state[1, p], state[4, p] = state[6, p], ZERO, ZERO
            state[2, p] *= HALF
            state[3, p] *= HALF
    for p in range(len(parameters)):
        state[5, p] = parameters[p]


@inner
def _shuffle(order: np.ndarray, clock: np.ndarray) -> None:
    state = clock[1]
    for i in range(len(order) - 1, 0, -1):
        state = state * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
        j = ((state >> np.uint64(32)) * np.uint64(i + 1)) >> np.uint64(32)
        order[i], order[j] = order[j], order[i]
    clock[1] = state


@kernel
def sweep(
    work: Work,
    parameters: np.ndarray,
    rows: np.ndarray,
    order: np.ndarray,
    job: int,
    state: np.ndarray,
    constants: np.ndarray,
    decay: np.ndarray,
    clock: np.ndarray,
    losses: np.ndarray,
) -> None:
    """Work through the rows in `order`. Its jobs share a kernel, as each kernel takes seconds to compile.

    SCORE adds to the work's losses, and SUM also adds the gradient to `state[1]`. The others make shuffled
    passes with an update for each batch, whose mean loss goes to `losses[pass, batch]`. For them `state`
    holds the gradient and the rule's own rows, `clock` the count of updates and the random state, and a
    negative `decay` freezes its parameter.
    """
    width, updates = work.batch.shape[1], job >= ADAM
    for turn in range(len(losses) if updates else 1):
        if updates:
            _shuffle(order, clock)
        total = 0.0
        for b in range((len(order) + width - 1) // width):
            share = ONE / f32(_gather(work, rows, order, b * width))
            for h in range(len(work.losses) if updates else 0):
                work.losses[h] = 0
            _forward(work, parameters)
            _score(work)
            if job == SCORE:
                continue
            _backward(work, parameters, work.penalty)
            _weight_slopes(work, state[0])
            if job == SUM:
                for p in range(len(parameters)):
                    state[1, p] += state[0, p]
                continue
            losses[turn, b] = 0
            for h in range(len(work.heads)):
                losses[turn, b] += share * work.losses[h]
            total += losses[turn, b] + share * work.penalty * work.losses[len(work.heads)]
            for p in range(len(parameters)):
                state[0, p] = share * state[0, p] + decay[p] * parameters[p] if decay[p] >= ZERO else ZERO
            clock[0] += np.uint64(1)
            if job == ADAM:
                _adam(parameters, state, float(clock[0]), constants[0], constants[1])
            else:
                _delta_bar_delta(parameters, state, constants)
        if job == DELTA_BAR_DELTA:
            _keep_or_roll_back(parameters, state, constants, total / losses.shape[1])
