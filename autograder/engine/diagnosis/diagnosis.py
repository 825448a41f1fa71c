"""Names a function's mistake, but only one that explains all of its answers."""

import functools
import itertools
from collections.abc import Callable
from typing import Any, NamedTuple

from autograder.engine.calls.context import Context
from autograder.engine.calls.result import Answerer, Result, Returned
from autograder.engine.calls.student import Student
from autograder.engine.diagnosis.evidence import Evidence, Suspect, symptoms_shared_by
from autograder.engine.report import Finding
from autograder.engine.scoring import Trial, attempt
from autograder.engine.suite.check import Check
from autograder.engine.suite.plugin import Suite
from autograder.engine.suite.record import Variant
from autograder.engine.suite.reference import live_mistake, recorded_mistake, recorded_pair
from autograder.engine.suite.session import Session
from autograder.sandbox.call import Call

MAX_NAMED = 2
_MAX_COMBINATIONS = 24
_DIAGNOSABLE = {"passed", "wrong", "error", "timeout"}


class Explanation(NamedTuple):
    ids: list[str]
    variants: list[Variant]  # those that gave the same answers; empty for a symptom
    either: bool = False
    constant: float | None = None


class Diagnosis:
    """Of one submission in one suite. The public suite uses only what the handout has."""

    def __init__(
        self,
        session: Session[Any],
        suite: Suite,
        student: Student,
        trials_of: Callable[[str], list[Trial]],
        public: dict[str, Finding],
        all_graded: bool,
    ) -> None:
        self.session, self.suite, self.student = session, suite, student
        self.trials_of, self.public, self.all_graded = trials_of, public, all_graded
        self.live = suite.solutions if suite.phase == "hidden" else None
        self.messages = session.suites["public"].record
        self.findings: dict[str, Finding] = {}
        self.explanations: dict[str, Explanation] = {}

    def fails(self, function: str) -> bool:
        return any(trial.outcome != "passed" for trial in self.trials_of(function))

    def finding(self, function: str) -> Finding:
        if function not in self.findings:
            finding = self.findings[function] = Finding()  # first, as functions may call each other
            outcomes = {trial.outcome for trial in self.trials_of(function)}
            if self.fails(function) and outcomes <= _DIAGNOSABLE:
                self._diagnose(function, finding)
        return self.findings[function]

    def _diagnose(self, function: str, finding: Finding) -> None:
        answerers = functools.partial(self._answerers, function)
        evidence = Evidence(function, self.trials_of(function), self.student.probe, answerers)
        called, functions = self._called_by(evidence), self.session.assignment.manifest.functions
        callees = (f for f in functions if f != function and f.rpartition(".")[2] in called)
        evidence.calls_wrong = finding.calls_wrong = list(filter(self.fails, callees))
        inner = [id for callee in finding.calls_wrong for id in self.finding(callee).mistakes]
        if not (explanation := self._explain(evidence, finding.calls_wrong, inner)):
            finding.keeps_state = self._passes_alone(evidence)
            return
        self.explanations[function] = explanation
        ids = explanation.ids
        if explanation.either and set(ids) & set(inner):
            ids = [id for id in ids if id in inner]
        finding.inherited = set(ids) <= set(inner)
        if len(ids) <= MAX_NAMED:
            finding.mistakes = {id: text for id in ids if (text := self.messages.message(id))}
            finding.either = explanation.either and len(finding.mistakes) > 1
            finding.constant = explanation.constant

    def _explain(
        self, evidence: Evidence, callees: list[str], inner: list[str]
    ) -> Explanation | None:
        # A symptom is weak evidence where the public cases, which show it too, were all passed.
        contradicted = self.suite.phase == "hidden" and evidence.function not in self.public

        def may_name(mistake: str) -> bool:
            """A wrong callee can give a right function any symptom at all."""
            return not callees or mistake in inner

        def by_symptom() -> Explanation | None:
            found = self._by_symptom(evidence)
            return found if found and may_name(found.ids[0]) else None

        if not contradicted and (shared := sorted(filter(may_name, evidence.shared_symptoms()))):
            closer = by_symptom() if len(shared) > 1 else None
            return closer or Explanation(shared, [], either=True)
        likely = [*inner, *self.public.get(evidence.function, Finding()).mistakes]
        others = [id for id in self.messages.names("message") if id not in likely]
        stages: list[Callable[[], Explanation | None]] = [
            lambda: self._by_answers(evidence, likely),
            lambda: self._by_callees(evidence, callees),
            lambda: None if evidence.is_all_zeros() else self._by_answers(evidence, others),
            by_symptom,
        ]
        if self.live:  # running every mistake is slow, and the public suite has tried them all
            stages[2:] = reversed(stages[2:])
        elif self.suite.phase == "public":  # so that these, which explain less, excuse nothing
            stages.append(lambda: self._by_pairs(evidence))
            stages.append(lambda: None if callees else self._by_one_check(evidence))
        return next(filter(None, (stage() for stage in stages)), None)

    def _answerers(
        self, function: str, mistake: str, constant: float | None = None
    ) -> dict[Variant, Answerer]:
        if self.live:
            known = mistake in self.live.mistakes
            variants = self.live.variants(mistake, function) if known else []
        else:
            variants = [v for v in self.suite.record.variants(function) if v.id == mistake]
        if constant is not None:
            variants = [variant._replace(constant=constant) for variant in variants]
        return {variant: self._answerer(function, variant) for variant in variants}

    def _answerer(self, function: str, variant: Variant) -> Answerer:
        if live := self.live:
            return lambda call: live_mistake(live.build(variant))(call)
        return recorded_mistake(self.suite.record, function, variant)

    def _by_answers(self, evidence: Evidence, mistakes: list[str]) -> Explanation | None:
        matches: dict[Variant, frozenset[str]] = {}
        for mistake in dict.fromkeys(mistakes):
            for variant, answerer in self._answerers(evidence.function, mistake).items():
                if (left_over := evidence.left_over(answerer)) is not None:
                    matches[variant] = left_over
                    break
        if not matches:
            return None
        second = min(matches.values(), key=len)
        variants = [variant for variant, left_over in matches.items() if left_over == second]
        ids = list(dict.fromkeys([*(variant.id for variant in variants), *sorted(second)]))
        return Explanation(ids, variants, either=not second)

    def _by_pairs(self, evidence: Evidence) -> Explanation | None:
        """Names only what every pair that fits has in common."""
        record = self.suite.record
        fitting = [
            set(ids)
            for ids, sheet in record.pairs(evidence.function)
            if evidence.fits_sample(sheet.keys(), record.key, recorded_pair(record, sheet))
        ]
        certain = sorted(set.intersection(*fitting)) if fitting else []
        return Explanation(certain, []) if certain else None

    def _by_one_check(self, evidence: Evidence) -> Explanation | None:
        """Two mistakes may each fail a check of their own, and show their symptoms there."""
        checks: dict[Check, list[Trial]] = {}
        for trial in evidence.failed:
            checks.setdefault(trial.check, []).append(trial)
        shared = {check: symptoms_shared_by(trials) for check, trials in checks.items()}
        clear = [shared[c] for c in checks if len(checks[c]) > 1 and len(shared[c]) == 1]
        # Any fault at all may fail one check in the way of a known mistake.
        ids = sorted(set[str]().union(*clear)) if all(shared.values()) else []
        return Explanation(ids, []) if ids else None

    def _by_callees(self, evidence: Evidence, callees: list[str]) -> Explanation | None:
        """Tries the reference with each wrong function that this one calls made wrong alike."""
        live, explained = self.live, [self.explanations.get(callee) for callee in callees]
        if not (live and callees and all(self.findings[callee].mistakes for callee in callees)):
            return None
        ids = list(dict.fromkeys(id for callee in callees for id in self.findings[callee].mistakes))
        choices = [
            explanation.variants
            or [*self._answerers(callee, explanation.ids[0], explanation.constant)]
            for callee, explanation in zip(callees, explained, strict=True)
            if explanation
        ]
        for variants in itertools.islice(itertools.product(*choices), _MAX_COMBINATIONS):
            mixed = live.mix(evidence.function, tuple(zip(callees, variants, strict=True)))
            left_over = evidence.left_over(live_mistake(mixed))
            if left_over is not None and left_over <= set(ids):
                return Explanation(ids, [])
        return None

    def _by_symptom(self, evidence: Evidence) -> Explanation | None:
        if not (self.session.assignment.suite("public") / "symptoms.py").exists():
            return None
        found: list[Suspect | None] = []
        for test in list(vars(self.session.import_beside_suite("symptoms")).values()):
            if evidence.function in getattr(test, "__symptom_of__", ()):
                # A probe may meet any answer at all. If it cannot cope, the symptom is absent.
                context = Context(self.student.probe, self.suite.reference)
                attempt(lambda test=test: found.append(test(evidence)), context)  # type: ignore[misc]
                if found and (suspect := found[-1]):
                    return Explanation([suspect.id], [], constant=suspect.constant)
        return None

    def _called_by(self, evidence: Evidence) -> set[str]:
        """The submission's other functions that ran while this one failed."""
        called: set[str] = set()
        others = (f for f in self.session.assignment.manifest.functions if f != evidence.function)
        if self.all_graded and not any(map(self.fails, others)):
            return called  # whichever it calls, they are right

        def traced(call: Call) -> Result:
            answer = self.student.probe(call, trace=True)
            called.update(answer.ran if isinstance(answer, Returned) else ())
            return answer

        first_of_each_check = {trial.check: trial for trial in reversed(evidence.failed)}
        for trial in first_of_each_check.values():
            result: Result | None = trial.failure
            if result is None and trial.context.objects:
                trial.error_with(traced, trial.context.reference)  # its objects are gone
            elif result is None and trial.context.calls:
                result = self.student.probe(trial.context.calls[-1][0], trace=True)
            if isinstance(result, Returned):
                called.update(result.ran)
            elif result:
                called.update(frame.function for frame in result.frames)
        return called - {evidence.function}

    def _passes_alone(self, evidence: Evidence) -> bool:
        """Whether a case that failed after others passes as the first call of a fresh worker."""
        trial = evidence.failed[0]
        if self.live or trial.outcome != "wrong" or not trial.run or len(trial.context.calls) != 1:
            return False
        if trial is self.trials_of(evidence.function)[0] or trial.error is None:
            return False
        for _ in range(3):  # so that luck with a random choice is not taken for state
            self.student.close()
            self.student.seed += 1
            if trial.error_with(self.student.probe, self.suite.reference):
                return False
        return True
