"""Runs a check whose calls are foreseen: all of them together, and then the judging.

Right solutions mostly give the very same answers, so an answer that has passed is not judged again.
"""

import dataclasses
from collections.abc import Callable
from typing import Any

from autograder.engine.bench import Bench, BulkAsker, PackedRequest, Reply, Request, Result, unwrap
from autograder.engine.collection import Check
from autograder.engine.record import Case
from autograder.engine.trials import Trial, attempt, conclude

MAX_PASSES = 32  # remembered for each case


@dataclasses.dataclass
class PlannedCase:
    check: Check
    case: Case | None
    run: Callable[[], Any]
    request: PackedRequest
    passes: dict[bytes, Trial] = dataclasses.field(default_factory=dict)  # by the reply's digest

    def trial(self, result: Result, bench: Bench) -> Trial:
        if not isinstance(result, Reply):
            return self._judge(result, bench)
        if known := self.passes.pop(result.digest, None):
            self.passes[result.digest] = known  # now the last to be dropped
            return known
        trial = self._judge(result, bench)
        if trial.outcome == "passed" and trial.reply is result:
            verdict = dataclasses.replace(trial, requests=[], reply=None, expected=None)
            self.passes[result.digest] = verdict
            if len(self.passes) > MAX_PASSES:
                del self.passes[next(iter(self.passes))]
        return trial

    def _judge(self, result: Result, bench: Bench) -> Trial:
        ask_anew = bench.ask

        def ask(request: Request) -> Reply:
            return unwrap(result) if request.packed() == self.request else ask_anew(request)

        with bench.using(ask=ask):
            error = attempt(self.run)
        return conclude(self.check, bench, error, self.case, self.run)


def run_planned(plan: list[PlannedCase], ask_all: BulkAsker, bench: Bench) -> list[Trial]:
    bench.forget()
    results = ask_all([planned.request for planned in plan])
    return [planned.trial(result, bench) for planned, result in zip(plan, results, strict=True)]
