"""A web service whose worker processes share the l1face program's gallery.

    gunicorn --preload --workers 3 web_service:app

    curl --data-binary @ada.jpg localhost:8000/people/Ada     # enrols
    curl --data-binary @party.jpg localhost:8000/identify
    curl --data-binary @ada.jpg localhost:8000/verify/Ada
    curl -X DELETE localhost:8000/people/Ada                  # forgets

It asks for no password, so leave it on loopback or put it behind something that does.
"""

import json
import os
from collections.abc import Iterable
from dataclasses import asdict
from http import HTTPStatus
from wsgiref.types import StartResponse, WSGIEnvironment

import l1face

MAX_PHOTO_BYTES = 20_000_000

# With --preload this runs once, and the workers share the weights.
gallery = l1face.Gallery(models=l1face.Models(download=True))
recognizer = l1face.Recognizer(gallery)


def answer(method: str, path: str, photo: bytes) -> tuple[HTTPStatus, dict[str, object]]:
    if len(photo) > MAX_PHOTO_BYTES:
        return HTTPStatus.REQUEST_ENTITY_TOO_LARGE, {"error": "the photo is too large"}
    match method, *path.split("/", 2)[1:]:
        case "POST", "people", name:
            done = gallery.enroll(name, photo)
            return HTTPStatus.OK, {"templates": done.templates, "doubts": [asdict(it) for it in done.doubts]}
        case "DELETE", "people", name:
            return HTTPStatus.OK, {"templates": gallery.forget(name).templates}
        case "POST", "identify":
            return HTTPStatus.OK, {"faces": [{"name": it.name, "box": it.box} for it in recognizer.identify(photo)]}
        case "POST", "verify", name:
            return HTTPStatus.OK, asdict(gallery.verify(name, photo))
    return HTTPStatus.NOT_FOUND, {"error": "no such route"}


def app(request: WSGIEnvironment, start: StartResponse) -> Iterable[bytes]:
    try:
        path = request["PATH_INFO"].encode("latin-1").decode()
        status, body = answer(request["REQUEST_METHOD"], path, request["wsgi.input"].read(MAX_PHOTO_BYTES + 1))
    except (KeyError, ValueError) as error:
        status = HTTPStatus.NOT_FOUND if isinstance(error, KeyError) else HTTPStatus.BAD_REQUEST
        body = {"error": getattr(error, "cause", str(error))}  # The cause leaves out this machine's paths.
    start(f"{status.value} {status.phrase}", [("Content-Type", "application/json")])
    return [json.dumps(body | {"worker": os.getpid()}).encode()]
