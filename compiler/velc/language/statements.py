"""What each statement declares or adds to the draft. `use` and `task` are handled in reader.py."""

from attrs import evolve, frozen
from lark import Token

from velc.language import hints, limits, logic, real
from velc.language.algebra import Linear
from velc.language.draft import Draft
from velc.language.error import TaskError, located
from velc.language.meaning import Meaning
from velc.language.real import ONE, Real
from velc.language.scope import ALWAYS, CONSTANT, COST, GOAL, OUTPUT, PLANT, Context, Survey, Symbol, Template
from velc.language.source import Branch, Syntax, tokens_in
from velc.model import Bound, Output, Unknown
from velc.model.expression import Expr
from velc.model.number import Number, Range
from velc.model.predicate import Clause

_STATE_KINDS = ("state", "angle")


@frozen
class Statements:
    """One method for each kind of statement in the grammar, taking that statement's parts."""

    meaning: Meaning
    draft: Draft

    def const(self, keyword: Token, name: Token, value: Syntax, replacement: Real | None) -> None:
        if replacement:
            self.meaning.scope.survey(self.meaning.source, value, CONSTANT)
        self._declare(keyword, name, Linear(replacement or self.meaning.constant(value)), Survey())

    def definition(self, keyword: Token, name: Token, formals: Branch | None, _: Token, body: Syntax) -> None:
        scope, source = self.meaning.scope, self.meaning.source
        names: dict[str, None] = {}
        for formal in formals.children[1].children[::2] if formals else ():
            scope.check_free(source, formal, hiding=True)
            if formal in names:
                raise self._error(f"the formal `{formal}` is declared twice", formal)
            names[str(formal)] = None
        survey = scope.survey(source, body, GOAL if keyword == "region" else PLANT, names)
        if names:
            mentioned = set(map(str, tokens_in(body)))
            unused = tuple(formal for formal in names if formal not in mentioned)
            self._declare(keyword, name, Template(tuple(names), unused, body, source), survey)
        elif keyword == "region":
            self._declare(keyword, name, self.meaning.truth(body), survey)
        else:
            # Its nodes are shared by all that use it, so it adds nothing to their size.
            self._declare(keyword, name, self.meaning.number(body), evolve(survey, size=0, depth=0))

    def variables(self, keyword: Token, names: Branch, bounds: Branch | None) -> None:
        source, draft = self.meaning.source, self.draft
        if keyword == "angle" and bounds:
            raise self._error("an angle takes no range", bounds, "use `always a in [low, high]`, or make it a `state`")
        if keyword not in _STATE_KINDS and not bounds:
            hint = f"write `{source.words(keyword, names)} in [low, high]`"
            raise self._error(f"{hints.a(keyword)} needs a range", names, hint)
        ends = self._ends(bounds) if bounds else None
        for token in names.children[::2]:
            name, place = str(token), source.place(token)
            value = self.meaning.algebra.variable(name, keyword == "angle", place)
            self._declare(keyword, token, value, Survey({str(keyword): name}))
            if keyword in _STATE_KINDS:
                draft.states[name] = place
                limits.STATES.check(len(draft.states), place)
            if not bounds or not ends:
                draft.angles.update([name] if keyword == "angle" else [])
            elif keyword == "state":
                inside = logic.member(self.meaning.algebra, value, Linear(ends[0]), Linear(ends[1]), place)
                draft.always.append(Clause(inside.holds, f"state {name} {source.words(bounds)}", place))
            elif keyword == "input":
                draft.inputs[name] = Range(ends[0].number, ends[1].number), place
                limits.INPUTS.check(len(draft.inputs), place)
            else:
                unknowns = draft.disturbances if keyword == "disturbance" else draft.parameters
                unknowns.append(Unknown(name, Range(ends[0].number, ends[1].number), place))
                limits.UNKNOWNS.check(len(draft.disturbances) + len(draft.parameters), place)

    def period(self, keyword: Token, value: Syntax) -> None:
        self.draft.say_once("period", self.meaning.source.place(keyword))
        period = self._settled(value)
        if period.sign != 1:
            raise self._error("the period must be above zero", value)
        self.draft.period = period

    def delay(self, keyword: Token, value: Syntax) -> None:
        self.draft.say_once("delay", self.meaning.source.place(keyword))
        delay = self._settled(value)
        if not delay.is_whole or delay.rational < 0:
            raise self._error("the delay must be a whole number of steps, 0 or more", value)
        self.draft.delay = int(delay.rational)
        limits.DELAY.check(self.draft.delay, self.meaning.source.place(value))

    def bound(self, keyword: Token, names: Branch, _: Token, value: Syntax) -> None:
        bound = self._bound(keyword, value)
        for token in names.children[::2]:
            name = self._subject(keyword, token, _STATE_KINDS if keyword == "sensor" else ("input",))
            self.draft.bounds[name] = bound
            self._refuse_hidden_sensor(token)

    def hidden(self, keyword: Token, names: Branch) -> None:
        for token in names.children[::2]:
            self.draft.hidden[self._subject(keyword, token, _STATE_KINDS)] = self.meaning.source.place(token)
            self._refuse_hidden_sensor(token)

    def output(self, keyword: Token, name: Token, _: Token, body: Syntax, __: Token, error: Syntax) -> None:
        place = self.meaning.source.place(name)
        value, sensor = self._expression(body, OUTPUT, "bare in an output"), self._bound(keyword, error)
        self.meaning.scope.declare(self.meaning.source, name, Symbol("output", place, None))
        self.draft.outputs.append(Output(str(name), value, sensor, place))
        limits.OUTPUTS.check(len(self.draft.outputs), place)

    def cost(self, keyword: Token, body: Syntax) -> None:
        source = self.meaning.source
        # The parser cannot know of a name that another file declares.
        if keyword in self.meaning.scope.symbols and not source.starts_line(keyword) and source.words(body)[0] in "+-(":
            hint = "a product needs its `*`; a statement can go on a line of its own"
            raise self._error("this `cost` could be the name or the statement", keyword, hint)
        self.draft.say_once("cost", source.place(keyword))
        self.draft.cost = self._expression(body, COST, "bare in `cost`")

    def idle(self, keyword: Token, settings: Branch) -> None:
        for setting in settings.children[::2]:
            token, _, value = setting.children
            name = self._subject(keyword, token, ("input",))
            command: Number = self._settled(value).number
            low, high = self.draft.inputs[name][0].outer
            if command.high < low or command.low > high:
                raise self._error(f"the idle command is outside the range of `{name}`", value)
            self.draft.idle[name] = command

    def update(self, keyword: Token, token: Token, _: Token, body: Syntax) -> None:
        source, algebra = self.meaning.source, self.meaning.algebra
        self.draft.dynamics = first, place = self.draft.dynamics or (str(keyword), source.place(keyword))
        if keyword != first:
            raise self._error("a plant uses `next` or `der`, not both", keyword, f"`{first}` is used at {place}")
        name = self._subject(keyword, token, _STATE_KINDS)
        self.meaning.scope.survey(source, body, PLANT)
        value = self.meaning.number(body)
        with located(source.place(body)):
            change = value
            if keyword == "next" and name in self.draft.angles:
                if algebra.angles(value).get(name) != ONE:
                    raise TaskError(f"the update of an angle must read `next {name} = {name} + ...`")
                change = algebra.difference(value, self.meaning.number(token))
            algebra.refuse_angles(change, f"bare in `{keyword} {name}`")
            self.draft.updates[name] = algebra.node(value, source.place(body))

    def init(self, keyword: Token, *sides: Branch) -> None:
        for side in sides[::2]:
            names, given = side.children
            low, high = self._ends(given) if given.data == "bounds" else [self._settled(given.children[1])] * 2
            for token in names.children[::2]:
                self.draft.initial[self._subject(keyword, token, _STATE_KINDS)] = Range(low.number, high.number)

    def always(self, keyword: Token, predicate: Syntax) -> None:
        self.draft.always.append(self.meaning.clause(keyword, predicate, ALWAYS))

    def _declare(self, keyword: Token, name: Token, meaning: Linear | logic.Formula | Template, survey: Survey) -> None:
        source = self.meaning.source
        self.meaning.scope.declare(source, name, Symbol(str(keyword), source.place(name), meaning, survey))

    def _subject(self, keyword: Token, name: Token, kinds: tuple[str, ...]) -> str:
        """The variable that a statement is about, which must be of one of `kinds` and not spoken of before."""
        kind = self.meaning.scope.find(self.meaning.source, name).kind
        if kind not in kinds:
            raise self._error(f"`{keyword}` is for {hints.a(kinds[0])}, and `{name}` is {hints.a(kind)}", name)
        self.draft.say_once(f"{keyword} {name}", self.meaning.source.place(name))
        return str(name)

    def _expression(self, body: Syntax, context: Context, where: str) -> Expr:
        """A value that must not depend on an angle's whole turns."""
        source, algebra = self.meaning.source, self.meaning.algebra
        self.meaning.scope.survey(source, body, context)
        value = self.meaning.number(body)
        with located(source.place(body)):
            algebra.refuse_angles(value, where)
            return algebra.node(value, source.place(body))

    def _bound(self, keyword: Token, value: Syntax) -> Bound:
        size = self._settled(value)
        if size.sign not in (0, 1):
            what = "the error of an output" if keyword == "output" else f"the size of a `{keyword}` bound"
            raise self._error(f"{what} cannot be negative", value)
        return Bound(size.number, self.meaning.source.place(keyword))

    def _refuse_hidden_sensor(self, name: Token) -> None:
        if name in self.draft.hidden and name in self.draft.bounds:
            hidden, sensor = self.draft.hidden[name], self.draft.bounds[name].place
            hint = f"remove it from `hidden` at {hidden}, or from `sensor` at {sensor}"
            raise self._error(f"`{name}` is hidden, so it cannot have a `sensor`", name, hint)

    def _settled(self, syntax: Syntax) -> Real:
        """A constant that is small enough for the model."""
        value = self.meaning.constant(syntax)
        with located(self.meaning.source.place(syntax)):
            real.settled(value)
        return value

    def _ends(self, bounds: Branch) -> tuple[Real, Real]:
        low, high = map(self._settled, bounds.children[2::2])
        with located(self.meaning.source.place(bounds.children[1])):
            logic.check_range(low, high)
        return low, high

    def _error(self, message: str, syntax: Syntax, hint: str = "") -> TaskError:
        return TaskError(message, self.meaning.source.place(syntax), hint)
