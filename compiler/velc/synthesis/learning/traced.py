"""Arrays that numpy hands to torch, so that the checker's own code records its gradient.

numpy asks a foreign array to do each ufunc and function on it (NEP 13, 18 and 35). Results that are piecewise
constant, such as comparisons, come back as plain arrays. Anything else that is not listed here raises `TypeError`, so a
gradient is never lost in silence. Assignment replaces the whole tensor, so it does not show in earlier slices.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
import torch
from numpy.lib.mixins import NDArrayOperatorsMixin

from velc.controller import Array

Axes = int | tuple[int, ...] | None


class Traced(NDArrayOperatorsMixin):
    __slots__ = ("tensor",)

    def __init__(self, tensor: torch.Tensor) -> None:
        self.tensor = tensor

    def __array__(self, *_: object, **__: object) -> Array:
        raise TypeError("a plain array would lose the gradient")

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *operands: Any, **options: Any) -> Any:
        if method != "__call__":
            return NotImplemented
        if ufunc in _STEPPED:
            return ufunc(*map(plain, operands))
        return _apply(_UFUNCS.get(ufunc), *map(tensor_of, operands))

    def __array_function__(self, function: Any, _: object, arguments: Sequence[Any], options: dict[str, Any]) -> Any:
        if function in _STEPPED:
            return function(*map(plain, arguments), **options)
        return _apply(_FUNCTIONS.get(function), *arguments, **options)

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(self.tensor.shape)

    @property
    def T(self) -> "Traced":
        return Traced(self.tensor.T)

    def __len__(self) -> int:
        return len(self.tensor)

    def __iter__(self) -> Iterator["Traced"]:
        return map(Traced, self.tensor.unbind())

    def __getitem__(self, index: Any) -> "Traced":
        return Traced(self.tensor[index])

    def __setitem__(self, index: Any, value: Any) -> None:
        self.tensor = self.tensor.clone()
        self.tensor[index] = tensor_of(value)

    def copy(self) -> "Traced":
        return Traced(self.tensor)

    def reshape(self, *shape: Any) -> "Traced":
        return Traced(self.tensor.reshape(*shape))

    def any(self, axis: int) -> Any:
        return plain(self).any(axis)

    def sum(self, axis: Axes = None) -> "Traced":
        return Traced(self.tensor.sum(axis))

    def max(self, axis: Axes = None, keepdims: bool = False, initial: float | None = None) -> "Traced":
        tensor, axes = self.tensor, () if axis is None else axis
        if not tensor.numel():
            return Traced(tensor.sum(axes, keepdims) + (initial or 0.0))
        return Traced(tensor.amax(axes, keepdims) if initial is None else tensor.amax(axes, keepdims).clamp(initial))

    def min(self, axis: Axes = None) -> "Traced":
        return Traced(-Traced(-self.tensor).max(axis).tensor)


def traced(tensor: torch.Tensor) -> Any:
    """The tensor, for code that is typed on numpy's arrays."""
    return Traced(tensor)


def tensor_of(value: Any) -> torch.Tensor:
    if isinstance(value, Traced):
        return value.tensor
    return torch.from_numpy(np.array(value, float))


def plain(value: Any) -> Any:
    """The numbers alone."""
    return value.tensor.detach().numpy() if isinstance(value, Traced) else value


def _apply(operation: Callable[..., Any] | None, *arguments: Any, **options: Any) -> Any:
    if operation is None:
        return NotImplemented
    try:
        result = operation(*arguments, **options)
    except torch.linalg.LinAlgError as error:  # type: ignore[attr-defined]
        raise np.linalg.LinAlgError(str(error)) from error
    return Traced(result) if isinstance(result, torch.Tensor) else [Traced(each) for each in result]


def _joining(join: Callable[..., torch.Tensor]) -> Callable[..., torch.Tensor]:
    return lambda arrays, *axis: join([tensor_of(each) for each in arrays], *axis)


def _on_tensors(operation: Callable[..., Any]) -> Callable[..., Any]:
    return lambda *arrays: operation(*map(tensor_of, arrays))


def _einsum(subscripts: str, *arrays: Any) -> torch.Tensor:
    return torch.einsum(subscripts, *map(tensor_of, arrays))


_STEPPED = {np.less, np.less_equal, np.greater, np.greater_equal, np.equal, np.isfinite, np.frexp, np.floor, np.round}
_UFUNCS: dict[np.ufunc, Callable[..., torch.Tensor]] = {
    np.positive: lambda tensor: tensor,
    np.power: torch.pow,
    np.atan: torch.atan,
    np.sqrt: lambda tensor: tensor.clamp(1e-300).sqrt(),  # At 0 its slope would spoil the whole gradient.
    np.absolute: torch.abs,
    **{
        getattr(np, name): getattr(torch, name)
        for name in ("add", "subtract", "multiply", "divide", "negative", "matmul", "maximum", "minimum", "fmax")
    },
    **{getattr(np, name): getattr(torch, name) for name in ("sin", "cos", "tan", "tanh", "exp", "log")},
}
_FUNCTIONS: dict[Any, Callable[..., Any]] = {
    np.array: tensor_of,
    np.zeros: lambda shape, **_: torch.zeros(shape, dtype=torch.float64),
    np.full: lambda count, value, **_: torch.full((count,), value, dtype=torch.float64),
    np.zeros_like: _on_tensors(torch.zeros_like),
    np.empty_like: _on_tensors(torch.zeros_like),
    np.ones_like: _on_tensors(torch.ones_like),
    np.concatenate: _joining(torch.cat),
    np.stack: _joining(torch.stack),
    np.hstack: _joining(torch.hstack),
    np.vstack: _joining(torch.vstack),
    np.broadcast_arrays: _on_tensors(torch.broadcast_tensors),
    np.clip: _on_tensors(torch.clamp),
    np.diag: _on_tensors(torch.diag),
    np.linalg.inv: _on_tensors(torch.linalg.inv),
    np.linalg.cholesky: _on_tensors(torch.linalg.cholesky),
    np.einsum: _einsum,
    np.where: lambda mask, *sides: torch.where(torch.from_numpy(np.array(mask)), *map(tensor_of, sides)),
    np.diff: lambda array, axis: torch.diff(array.tensor, dim=axis),
    np.split: lambda array, cuts, axis: torch.tensor_split(array.tensor, cuts, axis),
    np.pad: lambda array, widths: torch.nn.functional.pad(array.tensor, [n for pair in widths[::-1] for n in pair]),
}
