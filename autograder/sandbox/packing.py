"""Arguments as a pickle, which is safe because whoever unpacks it trusts the grader.

Objects that must not be copied are replaced by their numbers.
"""

import functools
import pickle
from collections.abc import Callable
from io import BytesIO
from typing import Any

from numpy import dtype, ndarray

from autograder.sandbox import library_values
from autograder.sandbox.lending import is_lent
from autograder.sandbox.stand_in import StandIn

_USUAL_TYPES = {dtype(name): name for name in ("?", "i8", "f8")}
_find_class = functools.cache(pickle.Unpickler(BytesIO()).find_class)  # or each name is an import


class Packer(pickle.Pickler):
    def __init__(self, value: Any) -> None:
        super().__init__(stream := BytesIO(), protocol=4)  # 5 would keep arrays read-only
        self.objects: list[StandIn] = []
        self.lent: list[Any] = []
        self.inputs: list[Any] = []  # tensors that want gradients
        self.dump(value)
        self.packed = stream.getvalue()

    def reducer_override(self, value: Any) -> Any:
        kind = type(value)
        if kind is ndarray:  # numpy's own way takes several times as long over a small one
            name = _USUAL_TYPES.get(value.dtype)
            return (_array, (value.shape, name, value.tobytes())) if name else NotImplemented
        if issubclass(kind, StandIn):
            self.objects.append(value)
            return _own, (value._number,)
        if is_lent(value):
            self.lent.append(value)
            return _lent, (len(self.lent) - 1,)
        if library_values.is_tensor(value):
            self.inputs += [value] * value.requires_grad
            is_parameter = kind.__name__ == "Parameter"
            return _tensor, (library_values.tensor_parts(value), is_parameter, value.is_leaf)
        return NotImplemented


def _array(shape: tuple[int, ...], name: str, data: bytes) -> Any:
    return ndarray(shape, name, data).copy()


def _own(number: int) -> Any:
    raise pickle.UnpicklingError("an object of the submission cannot be copied")


def _lent(index: int) -> Any:
    raise pickle.UnpicklingError("an object of the check's cannot be copied")


def _tensor(parts: list[Any], is_parameter: bool, is_leaf: bool) -> Any:
    """Stands for `Unpacker.tensor`, as the two above do for the functions that it is given."""


class Unpacker(pickle.Unpickler):
    def __init__(
        self, packed: bytes, own: Callable[[int], Any] = _own, lent: Callable[[int], Any] = _lent
    ) -> None:
        super().__init__(BytesIO(packed))
        self._ours: dict[str, Any] = {"_own": own, "_lent": lent, "_array": _array}
        self.inputs: list[Any] = []

    def find_class(self, module: str, name: str) -> Any:
        return (
            self._ours.get(name, self.tensor) if module == __name__ else _find_class(module, name)
        )

    def tensor(self, parts: list[Any], is_parameter: bool, is_leaf: bool) -> Any:
        tensor = library_values.tensor(*parts)
        if is_parameter:
            tensor = _find_class("torch.nn", "Parameter")(tensor.detach(), tensor.requires_grad)
            tensor.grad = parts[-1]
        self.inputs += [tensor] * tensor.requires_grad
        return tensor if is_leaf else tensor.clone()


def pack(value: Any) -> bytes:
    return Packer(value).packed


def copy_of(value: Any) -> Any:
    """A writable one, which holds the same stand-ins and lent objects."""
    packer = Packer(value)
    objects = {each._number: each for each in packer.objects}
    return Unpacker(packer.packed, objects.__getitem__, packer.lent.__getitem__).load()
