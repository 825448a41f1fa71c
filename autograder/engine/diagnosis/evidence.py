"""What a function answered, and ways to test an explanation against all of it."""

import math
from collections.abc import Callable, Collection
from dataclasses import replace
from typing import Any, NamedTuple, TypeVar

import numpy as np

from autograder.engine.calls.proxies import REFERENCE, Function
from autograder.engine.calls.result import Answerer, Raised, Returned, returned
from autograder.engine.scoring import Trial
from autograder.engine.suite.expect import NoAnswer, Wrong
from autograder.engine.suite.record import Variant
from autograder.sandbox.call import Call

F = TypeVar("F", bound=Callable[..., Any])
_LEAST_CURES = 5
_LEAST_EXPLAINED = 2  # failing cases of a sample


class Suspect(NamedTuple):
    """What a symptom found: a mistake's id, and its constant if it has one."""

    id: str
    constant: float | None = None


def symptom(*functions: str) -> Callable[[F], F]:
    """Marks a function in public/symptoms.py that takes Evidence and may return a Suspect."""

    def mark(test: F) -> F:
        vars(test)["__symptom_of__"] = functions
        return test

    return mark


class Evidence:
    def __init__(
        self,
        function: str,
        trials: list[Trial],
        probe: Answerer,
        answerers: Callable[[str, float | None], dict[Variant, Answerer]],
    ) -> None:
        self.function, self._probe, self._answerers = function, probe, answerers
        self.failed = [trial for trial in trials if trial.outcome != "passed"]
        self.passed = [trial for trial in trials if trial.outcome == "passed"]
        self.reference = REFERENCE
        self.calls_wrong: list[str] = []  # the failing functions that this one calls
        self._first_keys: dict[Trial, str] | None = None  # of each one's calls of the reference

    def call(self, *arguments: Any) -> Any:
        """Put a new question to the function. If it raises, the symptom is absent."""
        return self.watch(*arguments)[0]

    def watch(self, *arguments: Any) -> tuple[Any, list[Any]]:
        """As `call`, with the `grader_log` of each argument that has one."""
        return Function("student", self.function).watch(*arguments)

    def cured_by(self, cure: Callable[..., Any], despite: str = "") -> bool:
        """Whether every failing case passes when `cure(call, *arguments)` stands for the function.

        A cure changes the input so that one mistake does no harm, and changes the answer back.
        A failure with the symptom `despite` is put down to the cure itself.
        """

        def cured(trial: Trial) -> bool:
            student = trial.context.replay(self._probe)

            def with_cure(asked: Call) -> Returned:
                logs: list[Any] = []

                def call(*arguments: Any) -> Any:
                    answer = returned(student(replace(asked, arguments=arguments)))
                    logs[:] = answer.logs
                    return answer.value

                return Returned(cure(call, *asked.arguments), logs)

            error = trial.error_with(with_cure, trial.context.reference)
            return error is None or despite in _symptoms(error)

        # A failure that comes by chance may go by chance, so a few are tried several times.
        return all(map(cured, self.failed * math.ceil(_LEAST_CURES / len(self.failed))))

    def matches(self, mistake: str, constant: float) -> bool:
        """Whether the reference, with this mistake and constant, gives the same answers."""
        answerers = self._answerers(mistake, constant).values()
        return any(self.left_over(answerer) == frozenset() for answerer in answerers)

    def shared_symptoms(self) -> frozenset[str]:
        """The mistakes that every failure fits. One failure among passes could fit by chance."""
        if declared := frozenset.intersection(*map(_caught_by, self.failed)):
            return declared
        if len(self.failed) == 1 and len(self.passed) > 1:
            return frozenset()
        return symptoms_shared_by(self.failed)

    def is_all_zeros(self) -> bool:
        """As the answers are of any code that does nothing, and so of some known mistakes too."""
        facts = [t.error.facts if isinstance(t.error, Wrong) else {} for t in self.failed]
        answers = [each.get("got") for each in facts]
        return len(answers) > 2 and all(isinstance(a, np.ndarray) and not a.any() for a in answers)

    def fits_sample(
        self, keys: Collection[str], key_of: Callable[[Call], str], answerer: Answerer
    ) -> bool:
        """Whether it fits the answers to every case of a sample, which are known by `keys`."""
        if self._first_keys is None:
            self._first_keys = {t: self._first_key(t, key_of) for t in [*self.failed, *self.passed]}
        explained = 0
        for trial in (trial for trial, key in self._first_keys.items() if key in keys):
            error = trial.error_with(trial.context.replay(self._probe), answerer)
            if error and not isinstance(error, NoAnswer):
                return False
            explained += not error and trial.outcome != "passed"
        return explained >= _LEAST_EXPLAINED

    def _first_key(self, trial: Trial, key_of: Callable[[Call], str]) -> str:
        asked = []

        def reference(call: Call) -> Raised:
            asked.append("" if call.live else key_of(call))
            return Raised(NoAnswer())

        if trial.context.reference_calls and trial.run:
            trial.error_with(trial.context.replay(self._probe), reference)
        return asked[0] if asked else ""

    def left_over(self, answerer: Answerer) -> frozenset[str] | None:
        """Judge the answers again, with a mistaken reference. None if it does not explain them.

        It may leave failures that all fit a second mistake, whose id is then returned.
        """
        explained = 0
        seen = frozenset().union(*(_symptoms(trial.error) for trial in self.failed))
        shared: frozenset[str] | None = None
        for trial in [*self.failed, *self.passed]:
            error = trial.error or (AssertionError() if trial.outcome != "passed" else None)
            if trial.context.reference_calls and trial.run:
                error = trial.error_with(trial.context.replay(self._probe), answerer)
            if error is None:
                explained += trial.outcome != "passed"
            elif not isinstance(error, NoAnswer) and not self._also_fails(trial, answerer):
                shared = (seen if shared is None else shared) & _symptoms(error)
                if not shared:
                    return None
        return (shared or frozenset()) if explained else None

    def _also_fails(self, trial: Trial, answerer: Answerer) -> bool:
        """Whether the mistake raises too. After a timeout there is no answer to explain."""
        if trial.outcome != "error":
            return trial.outcome == "timeout"
        if not (trial.context.calls and (call := trial.context.calls[-1][0]).target.isidentifier()):
            return False
        try:
            result = answerer(replace(call, times=None))
        except NoAnswer as error:
            result = Raised(error)
        return isinstance(result, Raised) and type(result.error) is NoAnswer


def _caught_by(trial: Trial) -> frozenset[str]:
    """The mistakes that its check's @catches gives for a failure of this kind."""
    return frozenset(
        mistake
        for mistake, raising in trial.check.mark("catches", {}).items()
        if (isinstance(trial.error, raising) if raising else trial.outcome == "wrong")
    )


def symptoms_shared_by(trials: list[Trial]) -> frozenset[str]:
    return frozenset.intersection(*(_symptoms(trial.error) for trial in trials))


def _symptoms(error: BaseException | None) -> frozenset[str]:
    return error.symptoms if isinstance(error, Wrong) else frozenset()
