"""The arrays that a texture gets on NumPy, and the setting in which it is called."""

from contextlib import AbstractContextManager

import numpy as np

from ..tracing.recording import holding, texture_points
from ..tracing.symbolic import Field
from ..tracing.tracer import Tracer
from ..tracing.vectors.values import FieldArray as FieldArray


def for_texture(field: Field) -> Field:
    """A copy of a coordinate for a user's function, which may change it in place."""
    if isinstance(field, np.ndarray) and field.ndim == 1:
        return field.copy().view(FieldArray)
    return field.copy() if isinstance(field, np.ndarray | Tracer) else field


def in_texture(field: Field) -> AbstractContextManager[None]:
    """The setting for a call of a user's function, at points of which this is one coordinate."""
    count = -1 if isinstance(field, Tracer) else len(field) if np.ndim(field) == 1 else None
    return holding(texture_points, count)
