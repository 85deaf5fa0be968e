"""Reads the statements of a task file in order, following each `use`, and gathers the mistakes."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from attrs import evolve

from velc.language import hints
from velc.language.algebra import Algebra
from velc.language.draft import Draft
from velc.language.error import LimitError, TaskError
from velc.language.files import File
from velc.language.meaning import Meaning
from velc.language.real import Real
from velc.language.scope import FollowOnError, Scope
from velc.language.source import Branch
from velc.language.stages import TaskReader
from velc.language.statements import Statements
from velc.model import Model

_MOST_ERRORS = 8


def model_of(file: File) -> Model:
    reader = _Reader(file)
    try:
        reader.read(file, {})
        reader.read_task()
    except LimitError as error:
        reader.errors.append(error)
    except _EnoughError:
        pass
    errors = reader.errors or reader.draft.omissions(file.source.at(1, 1))
    if errors:
        errors[0].others = tuple(errors[1:_MOST_ERRORS])
        raise errors[0]
    return reader.draft.model()


class _EnoughError(Exception):
    """Reading on would only bury the mistakes that were found."""


class _Reader:
    def __init__(self, file: File) -> None:
        self.draft = Draft()
        self.errors: list[TaskError] = []
        self._meaning = Meaning(Scope(), Algebra(), file.source)
        self._task: tuple[Meaning, Branch] | None = None

    def read(self, file: File, replaced: Mapping[str, Real]) -> None:
        """`replaced` holds the values that `with` gives to constants of this file, or of those that it uses."""
        meaning = evolve(self._meaning, source=file.source)
        statements = Statements(meaning, self.draft)
        used = iter(file.used)
        for statement in file.statements:
            parts = statement.children
            with self._noting_errors(statement):
                if statement.data == "use":
                    self._use(meaning, next(used), parts[2], replaced)
                elif statement.data == "const":
                    statements.const(parts[0], parts[1], parts[3], replaced.get(parts[1]))
                elif statement.data == "task":
                    self.draft.say_once("task", file.source.place(statement))
                    # The period may still be to come, so the task is read last, but with the names known here.
                    self._task = evolve(meaning, scope=meaning.scope.copy()), statement
                else:
                    getattr(statements, statement.data)(*parts)

    def read_task(self) -> None:
        if self._task and not (self.errors and self.draft.period is None and "period" in self.draft.said):
            meaning, statement = self._task
            with self._noting_errors(statement):
                self.draft.task, _ = TaskReader(meaning, self.draft.period).chain(statement.children[1])

    def _use(self, meaning: Meaning, file: File, replacements: Branch | None, outer: Mapping[str, Real]) -> None:
        settings = [setting.children for setting in replacements.children[1].children[::2]] if replacements else []
        constants = dict.fromkeys(file.constants()) if settings else {}
        values: dict[str, Real] = {}
        for name, _, value in settings:
            with self._noting_errors(None):
                place = meaning.source.place(name)
                if name not in constants:
                    hint = hints.similar(name, constants) or f"its constants are: {', '.join(constants) or 'none'}"
                    raise TaskError(f"{file.source.name} has no constant `{name}`", place, hint)
                if name in values:
                    raise TaskError(f"`{name}` is replaced twice", place)
                values[name] = meaning.constant(value)
        self.read(file, {**values, **outer})

    @contextmanager
    def _noting_errors(self, statement: Branch | None) -> Iterator[None]:
        """Note a mistake and carry on. Names that the statement failed to declare cause no further messages."""
        try:
            yield
        except LimitError:
            raise
        except (TaskError, FollowOnError) as error:
            if isinstance(error, TaskError):
                self.errors.append(error)
            if len(self.errors) >= _MOST_ERRORS:
                raise _EnoughError from None
            if statement and statement.data in ("const", "definition", "output"):
                self._meaning.scope.spoilt.add(statement.children[1])
            elif statement and statement.data == "variables":
                self._meaning.scope.spoilt.update(statement.children[1].children[::2])
