"""Turns whatever a wrong argument has caused into a short TypeError that names it.

The hints are consulted only after a call has failed, so they cost a good call nothing and refuse none.
"""

import collections.abc
import dataclasses
import functools
import inspect
import os
import re
import types
import typing
from collections.abc import Callable
from typing import Any, Literal, TypeVar, cast, get_args, get_origin

import numpy
import numpy.typing

T = TypeVar("T", bound=Callable[..., Any])

_BINDINGS_REFUSAL = ("incompatible function arguments", "incompatible constructor arguments")
_ARRAY_LIKE = frozenset(get_args(numpy.typing.ArrayLike) or [numpy.typing.ArrayLike])
# For a hint: what may stand for it, and what to call it.
_KINDS: dict[Any, tuple[Any, str]] = {
    types.NoneType: (types.NoneType, "None"),
    bool: (int | numpy.bool_, "a bool"),
    int: (typing.SupportsIndex, "an int"),
    float: (typing.SupportsFloat, "a float"),
    typing.SupportsIndex: (typing.SupportsIndex, "an int"),
    typing.SupportsInt: (typing.SupportsIndex, "an int"),
    typing.SupportsFloat: (typing.SupportsFloat, "a float"),
    str: (str, "a str"),
    bytes: (bytes | bytearray | memoryview, "bytes"),
    os.PathLike: (os.PathLike | bytes, "a path"),
    typing.BinaryIO: ("read", "a binary file"),
    numpy.typing.ArrayLike: ("__array__ __array_interface__ __len__ __float__", "an array"),
    collections.abc.Callable: (collections.abc.Callable, "a function"),
}
_LISTS = (collections.abc.Iterable, collections.abc.Sequence, tuple)


def names_wrong_types(target: T) -> T:
    """For a function, or for a class's constructor and public methods."""
    if not isinstance(target, type):
        return cast(T, _wrapped(target, target.__name__))
    for name, member in list(vars(target).items()):
        title = target.__name__ if name == "__init__" else f"{target.__name__}.{name}"
        if name.startswith("_") and name != "__init__":
            continue
        if isinstance(member, classmethod | staticmethod):
            setattr(target, name, type(member)(_wrapped(member.__func__, title)))
        elif inspect.isroutine(member) and not isinstance(member, types.MethodDescriptorType):
            setattr(target, name, _wrapped(getattr(target, name), title))
    return target


def _wrapped(function: Callable[..., Any], title: str) -> Callable[..., Any]:
    @functools.wraps(function)
    def call(*arguments: Any, **keywords: Any) -> Any:
        try:
            return function(*arguments, **keywords)
        except (TypeError, ValueError, AttributeError) as error:
            fault = None if _needs_no_help(error) else _fault_in(function, arguments, keywords)
            if not fault and not any(words in str(error) for words in _BINDINGS_REFUSAL):
                raise
        # Out here, it does not drag along the first error, which may quote every pixel.
        raise TypeError(f"{title}(): {fault or 'an argument is out of range, or holds a value of the wrong type'}")

    return call


def _needs_no_help(error: Exception) -> bool:
    """Whether it is the engine's, which had no quarrel with the types, or opens with its argument already."""
    return hasattr(error, "cause") or (isinstance(error, TypeError) and bool(re.match(r"\w+ must ", str(error))))


def _fault_in(function: Callable[..., Any], arguments: tuple[Any, ...], keywords: dict[str, Any]) -> str | None:
    signature = _signature_of(function)
    try:
        given = signature.bind(*arguments, **keywords).arguments
    except TypeError as error:
        return str(error)
    return _first((name, value, signature.parameters[name].annotation) for name, value in given.items())


def _signature_of(function: Callable[..., Any]) -> inspect.Signature:
    if inspect.isfunction(function):
        return inspect.signature(function)
    # A compiled one has its signature only as the first line of its docstring.
    parameters = (function.__doc__ or "").partition("\n")[0].partition("(")[2].rpartition(") ->")[0]
    scope = {"l1face": __import__("l1face"), **globals()}
    exec(f"def model({parameters}): ...", scope)
    return inspect.signature(scope["model"])


def _first(checks: collections.abc.Iterable[tuple[str, Any, Any]]) -> str | None:
    return next(filter(None, (_fault(*check) for check in checks)), None)


def _fault(name: str, value: Any, hint: Any) -> str | None:
    """What is wrong with `value`, which is called `name`, if anything."""
    choices = _choices_in(hint)
    fitting = [choice for choice in choices if _fits(value, choice)]
    if not fitting:
        *others, last = dict.fromkeys(_describe(choice) for choice in choices)
        return f"{name} must be {', '.join(others)}{' or ' if others else ''}{last}, not {type(value).__name__}"
    faults = [_fault_within(name, value, choice) for choice in fitting]
    return faults[0] if all(faults) else None


def _fault_within(name: str, value: Any, hint: Any) -> str | None:
    if dataclasses.is_dataclass(hint) and hint.__module__ != "l1face._results":
        return _first((f"{name}.{it.name}", getattr(value, it.name), it.type) for it in dataclasses.fields(hint))
    # An iterator is not looked into, since that would use it up.
    if get_origin(hint) not in _LISTS or not isinstance(value, collections.abc.Collection):
        return None
    if get_origin(hint) is tuple and len(value) != len(get_args(hint)):
        return f"{name} must have {len(get_args(hint))} values, not {len(value)}"
    return _first((f"{name}[{place}]", item, get_args(hint)[0]) for place, item in enumerate(value))


def _choices_in(hint: Any) -> list[Any]:
    choices = list(get_args(hint)) if get_origin(hint) in (types.UnionType, typing.Union) else [hint]
    if _ARRAY_LIKE.issubset(choices):  # A union melts into another.
        return [numpy.typing.ArrayLike, *(it for it in choices if it not in _ARRAY_LIKE)]
    return [types.NoneType if it is None else it for it in choices]


def _kind_of(hint: Any) -> tuple[Any, str]:
    origin = hint if hint in _KINDS else get_origin(hint) or hint
    if origin is Literal:
        return str, "a str"
    if origin in _LISTS:
        return collections.abc.Iterable, "a sequence"
    if getattr(origin, "__module__", "").startswith("l1face"):
        return origin, f"an l1face.{origin.__name__}"
    return _KINDS.get(origin, (object, "anything"))


def _describe(hint: Any) -> str:
    return _kind_of(hint)[1]


def _fits(value: Any, hint: Any) -> bool:
    kind = _kind_of(hint)[0]
    if isinstance(kind, str):
        return any(hasattr(value, attribute) for attribute in kind.split())
    if kind is collections.abc.Iterable and isinstance(value, str):
        return False
    is_number = kind in (typing.SupportsIndex, typing.SupportsFloat)
    return isinstance(value, kind) and not (is_number and getattr(value, "ndim", 0) != 0)
