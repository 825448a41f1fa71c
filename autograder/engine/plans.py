"""Runs a check whose calls are foreseen: all of them together, and then the judging.

Right solutions mostly give the very same answers, so one that has passed is not judged again.
"""

import dataclasses
from collections.abc import Callable, Container, Sequence
from typing import Any

from autograder.engine.bench import Bench, PackedRequest, Request
from autograder.engine.calls.failures import CallFailed
from autograder.engine.recent import Recent
from autograder.engine.replies import Reply, Result, unwrap
from autograder.engine.scoring import Trial, attempt, conclude
from autograder.engine.suite.check import Check
from autograder.engine.suite.record import Case

MAX_PASSES = 32  # remembered for each case

BulkAsker = Callable[[Sequence[PackedRequest], Container[bytes]], list[Result]]


class PlannedCase:
    def __init__(
        self, check: Check, case: Case | None, run: Callable[[], Any], request: PackedRequest
    ) -> None:
        self.check, self.case, self.run, self.request = check, case, run, request
        self.passes: Recent[bytes, Trial] = Recent(MAX_PASSES)  # by the reply's digest

    def trial(self, result: Result, bench: Bench) -> Trial:
        digest = b"" if isinstance(result, CallFailed) else result.digest
        if digest in self.passes:
            return self.passes.keep(digest, self.passes[digest])
        ask_anew = bench.ask
        as_foreseen: list[bool] = []  # for each call that it makes; `result` serves only the first

        def ask(request: Request) -> Reply:
            as_foreseen.append(request.packed() == self.request)
            return unwrap(result) if as_foreseen == [True] else ask_anew(request)

        with bench.using(ask=ask):
            error = attempt(self.run)
        trial = conclude(self.check, bench, error, self.case, self.run)
        if digest and as_foreseen == [True]:
            trial.digest = digest
            if trial.outcome == "passed":
                verdict = dataclasses.replace(trial, requests=[], reply=None, expected=None)
                self.passes.keep(digest, verdict)
        return trial


def run_planned(plan: list[PlannedCase], ask_all: BulkAsker, bench: Bench) -> list[Trial]:
    bench.forget()
    familiar = {digest for planned in plan for digest in planned.passes}
    results = ask_all([planned.request for planned in plan], familiar)
    return [planned.trial(result, bench) for planned, result in zip(plan, results, strict=True)]
