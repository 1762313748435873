"""What the public functions share: keywords from the declared options, and messages in Python's words."""

import inspect
import os
from collections.abc import Callable, Sequence
from functools import wraps
from typing import Any, ParamSpec, TypeVar

from inspector.base.errors import InputError, NoPlanError
from inspector.base.options import Option
from inspector.base.spelling import AS_KEYWORDS

PathLike = str | os.PathLike[str]
Data = Any  # a path, a pandas or polars frame, a Dataset, or a mapping of partition to frame
Parameters = ParamSpec("Parameters")
Result = TypeVar("Result")


def public(
    options: Sequence[Option] = (),
) -> Callable[[Callable[Parameters, Result]], Callable[Parameters, Result]]:
    """Mark a function as public. Its errors name keywords, and its `**options` are exactly these."""

    def decorate(function: Callable[Parameters, Result]) -> Callable[Parameters, Result]:
        signature = _with_keywords(inspect.signature(function), options)

        @wraps(function)
        def call(*arguments: Parameters.args, **keywords: Parameters.kwargs) -> Result:
            signature.bind(*arguments, **keywords)
            try:
                return function(*arguments, **keywords)
            except (InputError, NoPlanError) as error:
                error.spell(AS_KEYWORDS)
                raise

        call.__signature__ = signature  # type: ignore[attr-defined]
        return call

    return decorate


def _with_keywords(signature: inspect.Signature, options: Sequence[Option]) -> inspect.Signature:
    own = [each for each in signature.parameters.values() if each.kind is not each.VAR_KEYWORD]
    declared = [
        inspect.Parameter(each.keyword, inspect.Parameter.KEYWORD_ONLY, default=each.default)
        for each in options
        if each.keyword not in signature.parameters
    ]
    return signature.replace(parameters=[*own, *declared])
