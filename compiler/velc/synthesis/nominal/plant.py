"""The undisturbed plant and its derivatives, through CasADi.

A point is (states, past commands, command, stretch). A stretch of s takes a step s times as long: exactly for `der`,
and as x + s (next - x) for `next`. That lets the optimiser treat a number of steps as continuous.

Signals are what a tube bounds: the commands, their changes (if past commands are kept), then the quantities.
"""

from collections.abc import Sequence
from functools import cached_property

import casadi
import numpy as np
from attrs import frozen

from velc.controller import Array
from velc.model.expression import Expr, evaluate, names_in
from velc.model.floating import Floating
from velc.proof.system import System
from velc.synthesis.nominal.batched import Batched, Symbol
from velc.synthesis.nominal.gauge import Gauge


@frozen
class _Extended(Floating):
    """Gives roots and logarithms a value outside their domains, where the optimiser may stray."""

    def function(self, node: Expr, operand: Symbol) -> Symbol:
        if node.op == "log" or (node.op == "power" and not node.constant.is_whole):
            operand = casadi.fmax(operand, 1e-30)
        return super().function(node, operand)


@frozen(eq=False)
class Linearisation:
    """Values, and slopes in the point, over a batch of steps. Signals are taken at the start and at the end."""

    following: Array  # (steps, moving)
    motion: Array  # (steps, moving, point)
    signals: Array  # (steps, 2, signals)
    slopes: Array  # (steps, 2, signals, point)


class Plant:
    def __init__(self, system: System, stages: int = 1) -> None:
        """`stages` is the number of Runge-Kutta steps in a period."""
        self.system, self.stages = system, stages
        self.states, self.inputs, self.moving = len(system.states), len(system.model.inputs), system.blocks.moving
        self.first_quantity = self.inputs * (2 if system.interface.history else 1)
        self.signals = self.first_quantity + len(system.quantities)
        self.limits = np.array([command.limits for command in system.interface.inputs])
        self.idle = np.array([command.idle for command in system.interface.inputs])
        self.point = casadi.SX.sym("point", self.moving + self.inputs + 1)
        curved = names_in(system.operands)
        self.is_curved = np.array([name in curved for name in system.names[: self.moving]])
        self.gauge = Gauge(system, self.first_quantity)
        self._traces: dict[int, Batched] = {}

    @cached_property
    def planes(self) -> list[tuple[int, list[int]]]:
        """Each heading with its plane: a state under a sine or cosine, and two that it moves and that move no other."""
        states = list(enumerate(self.system.states))
        reads = [names_in([state.update]) - {state.name} for _, state in states]
        turned = names_in([node for node in self.system.errors if node.op in ("sin", "cos")])
        places = [i for i, state in states if not any(state.name in each for each in reads)]
        planes = [(i, [j for j in places if state.name in reads[j]]) for i, state in states if state.name in turned]
        return [(heading, plane) for heading, plane in planes if len(plane) == 2]

    def linearise(self, points: Array) -> Linearisation:
        values, slopes = self._linearise(points)
        count, moving = len(points), self.moving
        return Linearisation(
            values[:, :moving, 0],
            slopes[:, :moving],
            values[:, moving:, 0].reshape(count, 2, self.signals),
            slopes[:, moving:].reshape(count, 2, self.signals, -1),
        )

    def curvature(self, points: Array, of_following: Array, of_signals: Array) -> Array:
        """The Hessian, in the point, of the sum of the results of `linearise` with those weights."""
        return self._curvature(points, np.hstack([of_following, of_signals.reshape(len(points), -1)]))[0]

    def trace(self, points: Array, substeps: int) -> tuple[Array, Array]:
        """For unstretched steps: what follows, and the ungauged signals, (steps, substeps + 1, signals)."""
        if substeps not in self._traces:
            states = [self._x]
            for _ in range(substeps):
                states.append(self._advance(states[-1], self._acting, 1 / substeps, -(-self.stages // substeps)))
            signals = casadi.horzcat(*map(self._signals, states)).T
            self._traces[substeps] = Batched([self.point], [casadi.vertcat(states[-1], self._past), signals])
        following, signals = self._traces[substeps](points)
        return following[..., 0], signals

    def step(self, states: Array, acting: Array) -> Array:
        """The next states, (batch, states), with `acting` commands."""
        return self._step(states, acting)[0][..., 0]

    def disturbed(self, states: Array, acting: Array, unknowns: Array) -> Array:
        """The same, where the disturbances and then the parameters keep the values of `unknowns` for the period."""
        return self._disturbed(states, acting, np.column_stack([unknowns, np.zeros(len(states))]))[0][..., 0]

    def quantities(self, states: Array, acting: Array) -> Array:
        """Shape (batch, quantities)."""
        return self._quantities(states, acting)[0][..., 0]

    def gradients(self, states: Array, acting: Array) -> Array:
        """The slopes of the quantities in the states, (batch, quantities, states)."""
        return self._gradients(states, acting)[0]

    @cached_property
    def _x(self) -> Symbol:
        return self.point[: self.states]

    @cached_property
    def _command(self) -> Symbol:
        return self.point[self.moving : self.moving + self.inputs]

    @cached_property
    def _acting(self) -> Symbol:
        return self.point[self.states : self.states + self.inputs] if self.system.model.delay else self._command

    @cached_property
    def _past(self) -> Symbol:
        """The past commands after the step."""
        return self.point[self.states + self.inputs : self.moving + self.inputs, 0]

    def _evaluate(self, nodes: Sequence[Expr], x: Symbol, acting: Symbol, unknowns: Symbol = None) -> Symbol:
        interface = self.system.interface
        variables = {
            each.name: sum(each.range) / 2 if unknowns is None else unknowns[i]
            for i, each in enumerate((*interface.disturbances, *interface.parameters))
        }
        variables |= {state.name: x[i] for i, state in enumerate(self.system.states)}
        variables |= {command.name: acting[i] for i, command in enumerate(interface.inputs)}
        values = evaluate(self.system.nodes, _Extended(variables, casadi))
        return casadi.vertcat(casadi.SX(0, 1), *(values[node] for node in nodes))

    def _advance(self, x: Symbol, acting: Symbol, stretch: Symbol, stages: int, unknowns: Symbol = None) -> Symbol:
        model = self.system.model

        def update(x: Symbol) -> Symbol:
            return self._evaluate([state.update for state in self.system.states], x, acting, unknowns)

        if model.period is None or not model.continuous:
            return x + stretch * (update(x) - x)
        h = stretch * float(model.period) / stages
        for _ in range(stages):
            k1 = update(x)
            k2 = update(x + h / 2 * k1)
            k3 = update(x + h / 2 * k2)
            x = x + h / 6 * (k1 + 2 * k2 + 2 * k3 + update(x + h * k3))
        return x

    def _signals(self, x: Symbol) -> Symbol:
        changes = (
            [self._command - self.point[self.moving - self.inputs : self.moving]] if self.moving > self.states else []
        )
        return casadi.vertcat(self._command, *changes, self._evaluate(list(self.system.quantities), x, self._acting))

    @cached_property
    def _results(self) -> Symbol:
        after = self._advance(self._x, self._acting, self.point[-1], self.stages)
        ends = [casadi.vertsplit(self._signals(x)) for x in (self._x, after)]
        signals = [self.gauge.of(signal, i - self.first_quantity) for end in ends for i, signal in enumerate(end)]
        return casadi.vertcat(after, self._past, *signals)

    @cached_property
    def _linearise(self) -> Batched:
        return Batched([self.point], [self._results, casadi.jacobian(self._results, self.point)])

    @cached_property
    def _curvature(self) -> Batched:
        weights = casadi.SX.sym("weights", self._results.shape[0])
        return Batched([self.point, weights], [casadi.hessian(casadi.dot(weights, self._results), self.point)[0]])

    @cached_property
    def _step(self) -> Batched:
        return Batched([self._x, self._command], [self._advance(self._x, self._command, 1.0, self.stages)])

    @cached_property
    def _disturbed(self) -> Batched:
        interface = self.system.interface
        # One more than there are, since CasADi takes no empty buffer.
        unknowns = casadi.SX.sym("unknowns", len(interface.disturbances) + len(interface.parameters) + 1)
        after = self._advance(self._x, self._command, 1.0, self.stages, unknowns)
        return Batched([self._x, self._command, unknowns], [after])

    @cached_property
    def _gauged(self) -> Symbol:
        values = casadi.vertsplit(self._evaluate(list(self.system.quantities), self._x, self._command))
        return casadi.vertcat(casadi.SX(0, 1), *map(self.gauge.of, values, range(len(self.system.quantities))))

    @cached_property
    def _quantities(self) -> Batched:
        return Batched([self._x, self._command], [self._gauged])

    @cached_property
    def _gradients(self) -> Batched:
        return Batched([self._x, self._command], [casadi.jacobian(self._gauged, self._x)])
