"""The parts of pandas, torch and Gymnasium values. Bellmark imports none of them unless it must."""

import importlib
import re
import sys
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

_TIMES = re.compile(r"(datetime|timedelta)64\[(s|ms|us|ns)\]")
_KEPT_DTYPES = re.compile(
    r"object|str|string|boolean|U?Int\d\d?|Float(32|64)|period\[[\w-]{1,9}\]"
    r"|interval\[[\w, ]{1,30}\]|datetime64\[\w\w?, [\w/+:-]{1,60}\]"
)


def is_a(module: str, *names: str) -> Callable[[Any], bool]:
    """No value can be one before its package is imported."""
    return lambda value: (
        module in sys.modules
        and isinstance(value, tuple(getattr(sys.modules[module], name, ()) for name in names))
    )


is_tensor = is_a("torch", "Tensor")
is_pandas = is_a("pandas", "DataFrame", "Series")


@dataclass
class Tracked:
    """A tensor that was computed from others, with a stand-in for its graph."""

    tensor: Any
    graph: Any


def _pandas() -> Any:
    return importlib.import_module("pandas")


def _column_parts(column: Any) -> list[Any]:
    dtype = str(column.dtype)
    if dtype == "category":
        return [dtype, [column.array.codes, column.array.categories, bool(column.array.ordered)]]
    if _TIMES.fullmatch(dtype):
        return [dtype, column.to_numpy().view("i8")]
    is_numeric = isinstance(column.dtype, np.dtype) and column.dtype.kind in "biufc"
    return [dtype, column.to_numpy() if is_numeric else column.tolist()]


def _column(dtype: str, values: Any) -> Any:
    pandas = _pandas()
    if dtype == "category":
        return pandas.Series(pandas.Categorical.from_codes(*values))
    if type(values) is np.ndarray:
        return pandas.Series(values.view(dtype) if _TIMES.fullmatch(dtype) else values)
    return pandas.Series(list(values), dtype=dtype if _KEPT_DTYPES.fullmatch(dtype) else object)


def index_parts(index: Any) -> list[Any]:
    levels = [_column_parts(index.get_level_values(n)) for n in range(index.nlevels)]
    return [list(index.names), levels, getattr(index, "freqstr", None)]


def index(names: list[Any], levels: list[Any], frequency: str | None) -> Any:
    pandas, columns = _pandas(), [_column(*level) for level in levels]
    if len(columns) > 1:
        return pandas.MultiIndex.from_arrays(columns, names=names)
    built = pandas.Index(columns[0], name=names[0], tupleize_cols=False)
    return type(built)(built, freq=frequency) if frequency and "64" in levels[0][0] else built


def series_parts(series: Any) -> list[Any]:
    return [_column_parts(series), series.index, series.name]


def series(column: list[Any], labels: Any, name: Any) -> Any:
    built = _column(*column).set_axis(labels)
    built.name = name
    return built


def frame_parts(frame: Any) -> list[Any]:
    return [[_column_parts(column) for _, column in frame.items()], frame.index, frame.columns]


def frame(columns: list[Any], labels: Any, names: Any) -> Any:
    data = {number: _column(*column) for number, column in enumerate(columns)}
    if any(len(column) != len(labels) for column in data.values()):
        raise ValueError("columns of different lengths")
    built = _pandas().DataFrame(data, index=range(len(labels)))
    return built.set_axis(labels).set_axis(names, axis=1)


def is_pandas_scalar(value: Any) -> bool:
    kinds = ("NAType", "NaTType", "Timestamp", "Timedelta", "Period", "Interval")
    return type(value).__name__ in kinds and type(value).__module__.startswith("pandas")


def scalar_parts(value: Any) -> list[Any]:
    match kind := type(value).__name__:
        case "Period":
            return [kind, str(value), value.freqstr]
        case "Interval":
            return [kind, value.left, value.right, value.closed]
        case "Timestamp" | "Timedelta":
            return [kind, value.isoformat()]
    return [kind]


def scalar(kind: str, *parts: Any) -> Any:
    if kind in ("Period", "Interval", "Timestamp", "Timedelta"):
        return getattr(_pandas(), kind)(*parts)
    return _pandas().NA if kind == "NAType" else _pandas().NaT


def tensor_parts(tensor: Any) -> list[Any]:
    values = tensor.detach().cpu().to_dense().resolve_conj()
    values = values.float() if "bfloat" in str(values.dtype) else values
    gradient = tensor.grad if tensor.is_leaf else None
    return [values.numpy().reshape(-1), list(tensor.shape), tensor.requires_grad, gradient]


def tensor(values: Any, shape: list[int], requires_grad: bool, gradient: Any) -> Any:
    if not values.size and any(n > 1_000_000 for n in shape):
        raise ValueError("too many empty rows")
    built = importlib.import_module("torch").from_numpy(values.reshape(shape).copy())
    built.requires_grad_(requires_grad).grad = gradient
    return built


def is_made_environment(value: Any) -> bool:
    return is_a("gymnasium", "Env")(value) and value.spec is not None


def environment_parts(env: Any) -> list[Any]:
    """As `gymnasium.make` gave it, and with its generator if it has been seeded."""
    generators = [v for v in vars(env.unwrapped).values() if isinstance(v, np.random.Generator)]
    return [env.spec.id, env.spec.max_episode_steps, env.spec.kwargs, *generators[:1]]


def environment(name: str, steps: int | None, options: dict[str, Any], rng: Any = None) -> Any:
    env = importlib.import_module("gymnasium").make(name, max_episode_steps=steps, **options)
    if rng:
        env.unwrapped.np_random = rng
    return env
