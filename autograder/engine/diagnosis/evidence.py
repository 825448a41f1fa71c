"""What a function answered, and ways to test an explanation against all of it."""

from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

from autograder.engine.bench import Bench, Request, StudentFunction
from autograder.engine.replies import Reply
from autograder.engine.scoring import Trial, attempt
from autograder.engine.suite.expect import NoAnswer
from autograder.engine.suite.record import Variant
from autograder.engine.suite.reference import Answerer, Question

F = TypeVar("F", bound=Callable[..., Any])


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
        bench: Bench,
        answerers: Callable[[str, float | None], dict[Variant, Answerer]],
    ) -> None:
        self.function, self._bench, self._answerers = function, bench, answerers
        self.failed = [trial for trial in trials if trial.outcome != "passed"]
        self.passed = [trial for trial in trials if trial.outcome == "passed"]
        self.reference = bench.reference
        self.calls_wrong: list[str] = []  # the failing functions that this one calls

    def call(self, *arguments: Any) -> Any:
        """Put a new question to the function. If it raises, the symptom is absent."""
        return self.watch(*arguments)[0]

    def watch(self, *arguments: Any) -> tuple[Any, list[Any]]:
        """As `call`, with the `grader_log` of each argument that has one."""
        return StudentFunction(self._bench, self.function).watch(*arguments)

    def cured_by(self, cure: Callable[..., Any], despite: str = "") -> bool:
        """Whether every failing case passes when `cure(call, *arguments)` stands for the function.

        A cure changes the input so that one mistake does no harm, and changes the answer back.
        A failure with the symptom `despite` is put down to the cure itself.
        """
        ask = self._bench.ask

        def ask_with_cure(request: Request) -> Reply:
            logs: list[Any] = []

            def call(*arguments: Any) -> Any:
                reply = ask(request._replace(arguments=arguments))
                logs[:] = reply.logs
                return reply.value

            return Reply(cure(call, *request.arguments), logs)

        with self._bench.using(ask=ask_with_cure):
            errors = (self._rerun(trial) for trial in self.failed)
            return all(error is None or despite in _symptoms(error) for error in errors)

    def matches(self, mistake: str, constant: float) -> bool:
        """Whether the reference, with this mistake and constant, gives the same answers."""
        answerers = self._answerers(mistake, constant).values()
        return any(self.left_over(answerer) == frozenset() for answerer in answerers)

    def shared_symptoms(self) -> frozenset[str]:
        """The mistakes that every failure fits. One failure among passes could fit by chance."""
        if len(self.failed) == 1 and len(self.passed) > 1:
            return frozenset()
        return frozenset.intersection(*(_symptoms(trial.error) for trial in self.failed))

    def left_over(self, answerer: Answerer) -> frozenset[str] | None:
        """Judge the answers again, with a mistaken reference. None if it does not explain them.

        It may leave failures that all fit a second mistake, whose id is then returned.
        """
        explained = 0
        seen = frozenset().union(*(_symptoms(trial.error) for trial in self.failed))
        shared: frozenset[str] | None = None
        with self._bench.using(answer=answerer):
            for trial in [*self.failed, *self.passed]:
                error = self._rerun(trial) if trial.asked_reference else trial.error
                if error is None:
                    explained += trial.outcome != "passed"
                elif not isinstance(error, NoAnswer) and not self._also_fails(trial, answerer):
                    shared = (seen if shared is None else shared) & _symptoms(error)
                    if not shared:
                        return None
        return (shared or frozenset()) if explained else None

    def _also_fails(self, trial: Trial, answerer: Answerer) -> bool:
        """Whether the mistake raises too. After a timeout there is no answer to explain."""
        if trial.outcome != "error" or not trial.requests:
            return trial.outcome == "timeout"
        question = Question(*trial.requests[-1][:2])
        return type(attempt(lambda: answerer(question))) is NoAnswer

    def _rerun(self, trial: Trial) -> BaseException | None:
        if trial.run is None:
            return trial.error
        error = attempt(trial.run)
        score = trial.check.take("score")
        trial.check.forget()
        self._bench.forget()
        if error is None and score is not None and not score >= trial.check.weight:
            return AssertionError()
        return error


def _symptoms(error: BaseException | None) -> frozenset[str]:
    return getattr(error, "symptoms", frozenset())
