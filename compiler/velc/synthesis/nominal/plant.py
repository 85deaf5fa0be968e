"""The undisturbed plant and its derivatives, through CasADi.

A point is (states, past commands, command, stretch). A stretch of s takes a step s times as long: exactly for `der`,
and as x + s (next - x) for `next`. That lets the optimiser treat a number of steps as continuous.

Signals are what a tube bounds: the commands, their changes (if past commands are kept), then the quantities.
"""

from collections.abc import Mapping, Sequence
from functools import cached_property

import casadi
import numpy as np
from attrs import field, frozen
from numpy.typing import NDArray

from velc.controller import Array
from velc.model.expression import Expr, evaluate, in_order, names_in
from velc.model.floating import Floating
from velc.proof.system import System
from velc.synthesis.nominal.batched import Batched, Symbol
from velc.synthesis.nominal.gauge import Gauge


@frozen
class _Extended(Floating):
    """Gives roots and logarithms a value outside their domains, where the optimiser may stray.

    It also adds their `errors` to the values of some nonlinear nodes.
    """

    errors: Mapping[Expr, Symbol] = field(factory=dict)

    def product(self, node: Expr, left: Symbol, right: Symbol) -> Symbol:
        return left * right + self.errors.get(node, 0)

    def function(self, node: Expr, operand: Symbol) -> Symbol:
        if node.op == "log" or (node.op == "power" and not node.constant.is_whole):
            operand = casadi.fmax(operand, 1e-30)
        return super().function(node, operand) + self.errors.get(node, 0)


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
        self.is_angle = system.is_angle[: self.moving]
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

    @cached_property
    def is_steered(self) -> NDArray[np.bool_]:
        """For each quantity, whether it depends on a command, now or earlier."""
        reads = {state.name: names_in([state.update]) for state in self.system.states}
        steered = {command.name for command in self.system.model.inputs}
        while more := {name for name, read in reads.items() if read & steered} - steered:
            steered |= more
        if steered >= reads.keys():
            return np.ones(len(self.system.quantities), bool)
        return np.array([bool(names_in([quantity]) & steered) for quantity in self.system.quantities], bool)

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

    def cost(self, points: Array) -> tuple[Array, Array, Array]:
        """The task's `cost` at each point, with its slopes and its Hessian."""
        values, slopes, hessians = self._cost(points)
        return values[:, 0, 0], slopes[..., 0], hessians

    def trace(self, points: Array, substeps: int, parameters: Array | None = None) -> tuple[Array, Array]:
        """For unstretched steps: what follows, and the ungauged signals, (steps, substeps + 1, signals)."""
        if substeps not in self._traces:
            states, unknowns = [self._x], self.unknown_symbols(0)
            for _ in range(substeps):
                states.append(
                    self.advance(states[-1], self._acting, 1 / substeps, -(-self.stages // substeps), unknowns)
                )
            signals = casadi.horzcat(*(self._signals(x, unknowns) for x in states)).T
            self._traces[substeps] = Batched([self.point, unknowns], [casadi.vertcat(states[-1], self._past), signals])
        following, signals = self._traces[substeps](points, self.unknown_values(parameters, len(points)))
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
    def curved(self) -> list[Expr]:
        """The nonlinear nodes whose errors reach the states or the outputs."""
        outputs = in_order(output.value for output in self.system.model.outputs)
        return list(dict.fromkeys([*self.system.errors, *(node for node in outputs if node.is_nonlinear)]))

    def sensitivities(self, points: Array, parameters: Array) -> tuple[Array, Array]:
        """What follows and the ungauged signals, for those parameters, with their slopes.

        Those are in the point but for its stretch, the parameters, the disturbances, and the errors of `curved`.
        """
        unknowns = np.pad(self.unknown_values(parameters, len(points)), ((0, 0), (0, len(self.curved))))
        values, slopes = self._sensitivities(points, unknowns)
        return values[..., 0], slopes

    def unknown_values(self, parameters: Array | None, count: int) -> Array:
        """Rows for `unknown_symbols`, with each disturbance, and by default each parameter, in its middle."""
        interface = self.system.interface
        middles = [sum(each.range) / 2 for each in (*interface.disturbances, *interface.parameters)]
        unknowns = np.tile([*middles, 0.0], (count, 1))
        if parameters is not None:
            unknowns[:, len(interface.disturbances) : -1] = parameters
        return unknowns

    def unknown_symbols(self, errors: int) -> Symbol:
        """The disturbances, the parameters, that many errors, and one more, since CasADi takes no empty buffer."""
        interface = self.system.interface
        return casadi.SX.sym("unknowns", len(interface.disturbances) + len(interface.parameters) + errors + 1)

    @cached_property
    def _sensitivities(self) -> Batched:
        unknowns, winds = self.unknown_symbols(len(self.curved)), len(self.system.interface.disturbances)
        after = self.advance(self._x, self._acting, 1.0, self.stages, unknowns)
        results, errors = (
            casadi.vertcat(after, self._past, self._signals(self._x, unknowns)),
            winds + self.system.blocks.parameters,
        )
        variables = casadi.vertcat(
            self.point[:-1], unknowns[winds:errors, 0], unknowns[:winds, 0], unknowns[errors:-1, 0]
        )
        return Batched([self.point, unknowns], [results, casadi.jacobian(results, variables)])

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

    def evaluate(self, nodes: Sequence[Expr], x: Symbol, acting: Symbol, unknowns: Symbol = None) -> Symbol:
        interface = self.system.interface
        variables = {
            each.name: sum(each.range) / 2 if unknowns is None else unknowns[i]
            for i, each in enumerate((*interface.disturbances, *interface.parameters))
        }
        given = [] if unknowns is None else casadi.vertsplit(unknowns)[len(variables) : -1]
        errors = dict(zip(self.curved, given, strict=False))
        variables |= {state.name: x[i] for i, state in enumerate(self.system.states)}
        variables |= {command.name: acting[i] for i, command in enumerate(interface.inputs)}
        values = evaluate(self.system.nodes, _Extended(variables, casadi, errors))
        return casadi.vertcat(casadi.SX(0, 1), *(values[node] for node in nodes))

    def advance(self, x: Symbol, acting: Symbol, stretch: Symbol, stages: int, unknowns: Symbol = None) -> Symbol:
        model = self.system.model

        def update(x: Symbol) -> Symbol:
            return self.evaluate([state.update for state in self.system.states], x, acting, unknowns)

        if model.period is None or not model.continuous:
            return x + stretch * (update(x) - x)
        h = stretch * float(model.period) / stages
        for _ in range(stages):
            k1 = update(x)
            k2 = update(x + h / 2 * k1)
            k3 = update(x + h / 2 * k2)
            x = x + h / 6 * (k1 + 2 * k2 + 2 * k3 + update(x + h * k3))
        return x

    def _signals(self, x: Symbol, unknowns: Symbol = None) -> Symbol:
        changes = (
            [self._command - self.point[self.moving - self.inputs : self.moving]] if self.moving > self.states else []
        )
        return casadi.vertcat(
            self._command, *changes, self.evaluate(list(self.system.quantities), x, self._acting, unknowns)
        )

    @cached_property
    def _results(self) -> Symbol:
        after = self.advance(self._x, self._acting, self.point[-1], self.stages)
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
    def _cost(self) -> Batched:
        cost = self.system.model.cost
        assert cost is not None
        variables = dict(zip(self.system.names, casadi.vertsplit(self._x), strict=False))
        variables |= {each.name: self._command[i] for i, each in enumerate(self.system.model.inputs)}
        value = casadi.SX(evaluate(in_order([cost]), _Extended(variables, casadi))[cost])
        hessian, slopes = casadi.hessian(value, self.point)
        return Batched([self.point], [value, slopes, hessian])

    @cached_property
    def _step(self) -> Batched:
        return Batched([self._x, self._command], [self.advance(self._x, self._command, 1.0, self.stages)])

    @cached_property
    def _disturbed(self) -> Batched:
        unknowns = self.unknown_symbols(0)
        after = self.advance(self._x, self._command, 1.0, self.stages, unknowns)
        return Batched([self._x, self._command, unknowns], [after])

    @cached_property
    def _gauged(self) -> Symbol:
        values = casadi.vertsplit(self.evaluate(list(self.system.quantities), self._x, self._command))
        return casadi.vertcat(casadi.SX(0, 1), *map(self.gauge.of, values, range(len(self.system.quantities))))

    @cached_property
    def _quantities(self) -> Batched:
        return Batched([self._x, self._command], [self._gauged])

    @cached_property
    def _gradients(self) -> Batched:
        return Batched([self._x, self._command], [casadi.jacobian(self._gauged, self._x)])
