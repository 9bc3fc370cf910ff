"""Face recognition on one CPU core.

    index = l1face.Index(dim=128)
    index.add(ids, vectors)
    scores, ids = index.search(queries, k=1)

A bad value raises ValueError, a wrong type TypeError, and a file that cannot be read or written OSError.
"""

from ._core import Index, __version__

__all__ = ["Index", "__version__"]
