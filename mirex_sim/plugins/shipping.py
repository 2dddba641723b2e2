"""Taking plug-ins to workers, which may have neither their files nor the notebook."""

import functools
import io
import pickle
from typing import Any

from mirex_sim.plugins.method import blaming
from mirex_sim.plugins.modules import Source, loaded_sources

_CACHED_FUNCTION = type(functools.cache(len))


class Parcel:
    """A base for a task's argument that may hold plug-ins: it is pickled with their code."""

    def __reduce__(self) -> tuple[Any, ...]:
        import cloudpickle

        class Pickler(cloudpickle.Pickler):
            def reducer_override(self, item: Any) -> Any:
                # It would be pickled by name, which a worker cannot find in a notebook.
                if isinstance(item, _CACHED_FUNCTION) and item.__module__ == "__main__":
                    return functools.cache, (item.__wrapped__,)
                return super().reducer_override(item)

        with blaming("a plug-in", "to be pickled for the workers; open resources in `set_up`"):
            Pickler(buffer := io.BytesIO()).dump(vars(self))
        return _unpack, (type(self), loaded_sources(), buffer.getvalue())


def _unpack(kind: type[Parcel], sources: list[Source], contents: bytes) -> Parcel:
    for source in sources:
        source.module()
    parcel = object.__new__(kind)
    with blaming("a plug-in", "to load in a worker"):
        vars(parcel).update(pickle.loads(contents))
    return parcel
