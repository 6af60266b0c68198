"""Names that libraries had during the competition and have since dropped."""

import collections
import collections.abc
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import numpy as np

OLD_NUMPY = {
    **{kind.__name__: kind for kind in (bool, complex, float, int, object, str)},
    **dict.fromkeys(("Inf", "Infinity", "infty", "PINF"), np.inf),
    **dict.fromkeys(("NaN", "NAN"), np.nan),
    "NINF": -np.inf,
    "alltrue": np.all,
    "complex_": np.complex128,
    "cumproduct": np.cumprod,
    "float_": np.float64,
    "product": np.prod,
    "round_": np.round,
    "sometrue": np.any,
}
OLD_COLLECTIONS = {name: getattr(collections.abc, name) for name in collections.abc.__all__}


def _append_rows(frame: Any, rows: Any, ignore_index: bool = False, sort: bool = False) -> Any:
    import pandas as pd

    added = pd.DataFrame([rows] if isinstance(rows, dict | pd.Series) else rows)
    parts = (
        [frame, added]
        if len(frame)
        else [added.reindex(columns=frame.columns.union(added.columns, sort=False))]
    )
    return pd.concat(parts, ignore_index=ignore_index, sort=sort)


@contextmanager
def old_names_restored(imports: Iterable[str]) -> Iterator[None]:
    """Bring back, for one match, the old names of the libraries that a bot imports."""
    packages = {name.partition(".")[0] for name in imports}
    owners: list[tuple[Any, dict[str, Any]]] = []
    if "numpy" in packages:
        owners.append((np, OLD_NUMPY))
    if "collections" in packages:
        owners.append((collections, OLD_COLLECTIONS))
    if "pandas" in packages:
        import pandas as pd

        owners.append((pd.DataFrame, {"append": _append_rows}))
    with ExitStack() as undo:
        for owner, names in owners:
            for name in names.keys() - vars(owner).keys():
                setattr(owner, name, names[name])
                undo.callback(delattr, owner, name)
        yield
