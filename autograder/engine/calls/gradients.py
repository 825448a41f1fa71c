"""Joins a tensor that was computed elsewhere to the check's own, for `backward` to reach them."""

from collections.abc import Callable
from typing import Any

from autograder.sandbox.library_values import Tracked


def joined(value: Any, inputs: list[Any], backward: Callable[[Any, Any], Any]) -> Any:
    """`backward` takes a tensor's graph and its gradient, and gives those of the `inputs`."""
    kind = type(value)
    if kind is Tracked:
        return _joined(value, inputs, backward)
    if kind is dict:
        return {key: joined(item, inputs, backward) for key, item in value.items()}
    if issubclass(kind, list | tuple):
        return getattr(kind, "_make", kind)(joined(item, inputs, backward) for item in value)
    return value


def _joined(tracked: Tracked, inputs: list[Any], backward: Callable[[Any, Any], Any]) -> Any:
    import torch

    class Elsewhere(torch.autograd.Function):  # type: ignore[misc,unused-ignore]
        @staticmethod
        def forward(*_: Any) -> Any:
            return tracked.tensor.clone()

        @staticmethod
        def backward(_: Any, gradient: Any) -> Any:  # type: ignore[override,unused-ignore]
            return None, *backward(tracked.graph, gradient)

    # The first input makes it differentiable where only the submission's parameters take part.
    return Elsewhere.apply(torch.zeros(0, requires_grad=True), *inputs)  # type: ignore[no-untyped-call,unused-ignore]
