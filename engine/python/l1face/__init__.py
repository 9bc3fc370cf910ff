"""Face recognition on one CPU core.

    index = l1face.Index(dim=128)
    index.add(ids, vectors)
    scores, ids = index.search(queries, k=1)

    tracker = l1face.Tracker(fps=30)
    tracks = tracker.update(boxes, scores)

A bad value raises ValueError, a wrong type TypeError, and a file that cannot be read or written OSError.
"""

from ._core import Index, Track, Tracker, __version__

__all__ = ["Index", "Track", "Tracker", "__version__"]
