"""CompreFace's API, through its own SDK and as Double Take and Viseron use it."""

import base64
import json
import uuid

import pytest
import requests
from compreface import CompreFace
from server import Server

EVERYTHING = {"limit": 0, "det_prob_threshold": 0.8, "prediction_count": 2, "status": True}
EVERYTHING |= {"face_plugins": "age,gender,mask,landmarks,calculator"}


class Client:
    def __init__(self, server):
        self.server = server
        sdk = CompreFace(f"http://{server.host}", str(server.port))
        self.recognition = sdk.init_face_recognition(server.token)
        self.detection, self.verification = (
            sdk.init_face_detection(server.token),
            sdk.init_face_verification(server.token),
        )
        self.faces, self.subjects = self.recognition.get_face_collection(), self.recognition.get_subjects()

    def __call__(self, method, path, **keywords):
        keywords.setdefault("headers", {"x-api-key": self.server.token})
        return requests.request(method, f"{self.server.origin}/api/v1/{path}", **keywords)

    def refusal(self, *arguments, **keywords):
        answer = self(*arguments, **keywords)
        assert answer.json().keys() == {"message", "code"}
        return answer.status_code, answer.json()["code"]


@pytest.fixture
def photo(sample_media):
    def path(name):
        person = sample_media / f"people/John {name[:-1]}/{name[-1]}.jpg"
        return str(person if person.exists() else next((sample_media / "photos").glob(f"{name}.*")))

    return path


@pytest.fixture
def client(l1face_sface):
    with Server(l1face_sface) as server:
        yield Client(server)


def file(path, name="file"):
    with open(path, "rb") as photo:
        return {name: ("image.jpg", photo.read())}


def test_every_call_of_the_sdk(client, photo, l1face_sface):
    assert client.subjects.list() == {"subjects": []}
    assert client.recognition.recognize(photo("simm"))["result"][0]["subjects"] == []
    assert client.subjects.add("Zoë A/B") == {"subject": "Zoë A/B"} and client.subjects.add("Zoë A/B")["code"] == 43
    first = client.faces.add(photo("Simm1"), "Ada Lovelace", {"det_prob_threshold": 0.8})
    second, third = (
        client.faces.add(photo("Simm2"), "Ada Lovelace"),
        client.faces.add(file(photo("Salley1"))["file"][1], "Bob"),
    )
    assert uuid.UUID(first["image_id"]) and client.faces.add(photo("Simm1"), "Ada Lovelace") == first
    assert client.subjects.list() == {"subjects": ["Ada Lovelace", "Bob", "Zoë A/B"]}
    pages = {"page_number": 0, "page_size": 20, "total_pages": 1, "total_elements": 3}
    assert client.faces.list() == {"faces": [first, second, third], **pages}
    assert "Ada Lovelace" in l1face_sface("scan", photo("simm")).stdout

    answer = client.recognition.recognize(photo("simm"), EVERYTHING)
    (face,) = answer["result"]
    assert (
        face.keys() == {"box", "subjects", "landmarks", "embedding", "execution_time"} and "plugins_versions" in answer
    )
    assert [it["subject"] for it in face["subjects"]] == ["Ada Lovelace", "Bob"] and len(face["embedding"]) == 128
    assert face["subjects"][0]["similarity"] >= 0.6 and face["subjects"][1]["similarity"] < 0.4
    assert all(face["box"]["x_min"] < x < face["box"]["x_max"] for x, _ in face["landmarks"])
    assert client.recognition.recognize(photo("stranger"))["result"][0]["subjects"][0]["similarity"] < 0.4

    assert [it.keys() for it in client.detection.detect(photo("three-people"))["result"]] == [{"box"}] * 3
    assert len(client.detection.detect(photo("three-people"), {"limit": 2, "status": False})["result"]) == 2
    (pair,) = client.verification.verify(photo("obama-speaking"), photo("three-people"), EVERYTHING)["result"]
    assert [it["similarity"] < 0.4 for it in pair["face_matches"]] == [True] * 3 and "embedding" in pair[
        "source_image_face"
    ]
    assert (
        client.verification.verify(photo("Simm1"), photo("simm"))["result"][0]["face_matches"][0]["similarity"] >= 0.6
    )
    (checked,) = client.faces.verify(photo("Simm1"), first["image_id"], {"limit": 1})["result"]
    assert (checked["subject"], checked["similarity"]) == ("Ada Lovelace", 1)

    assert (
        client.subjects.update("Zoë A/B", "Carol") == client.subjects.update("Bob", "Ada Lovelace") == {"updated": True}
    )
    assert client.faces.delete(third["image_id"]) == third | {"subject": "Ada Lovelace"}
    assert client.faces.delete_all("Ada Lovelace") == {"deleted": 2}
    assert client.subjects.list() == {"subjects": ["Ada Lovelace", "Carol"]}
    assert client.subjects.delete("Carol") == {"subject": "Carol"} and client.subjects.delete("Carol")["code"] == 42


def test_deleting_everyone_needs_the_flag(client, photo, l1face_sface):
    client.faces.add(photo("Simm1"), "Ada")
    client.subjects.add("Bob")
    for answer in (
        client.subjects.delete_all(),
        client.subjects.delete("#1"),
        client.faces.delete_all(""),
        client.faces.delete(""),
    ):
        assert answer["code"] == 32 and "--allow-delete-all" in answer["message"]
    assert client.refusal("DELETE", "recognition/faces?subject=%20")[0] == 400
    client.subjects.add("Eve")
    assert "Forgot Eve (0 templates)" in l1face_sface("people", "forget", "Eve").stdout
    client.server.kill()
    with Server(l1face_sface, "--allow-delete-all") as server:
        client = Client(server)
        assert client.faces.delete_all("") == {"deleted": 1} and client.subjects.delete_all() == {"deleted": 2}
        assert client.subjects.list() == {"subjects": []}
    assert b"Ada" not in (l1face_sface.home / ".local/share/l1face/gallery.db").read_bytes()


def test_every_route_needs_the_key(client, photo):
    image = client.faces.add(photo("Simm1"), "Ada")["image_id"]
    routes = (
        "GET subjects, POST subjects, PUT subjects/Ada, DELETE subjects/Ada, DELETE subjects, GET faces, POST faces"
    )
    routes += f", DELETE faces, DELETE faces/{image}, POST faces/delete, GET faces/{image}/img, POST recognize"
    routes += f", POST faces/{image}/verify, POST embeddings/recognize, POST embeddings/faces/{image}/verify"
    routes += (
        ", POST ../detection/detect, POST ../verification/verify, POST ../verification/embeddings/verify, GET ../config"
    )
    cookie = client.server.request("POST", "/v1/session").headers["Set-Cookie"].partition(";")[0]
    keys = {(400, 20): {"Cookie": cookie}, (400, 26): {"x-api-key": "key"}, (404, 10): {"x-api-key": str(uuid.uuid4())}}
    for method, path in (route.split() for route in routes.split(", ")):
        for refusal, headers in keys.items():
            body = bytes(4 << 20) if path == "recognize" else None
            assert client.refusal(method, f"recognition/{path}", headers=headers, data=body) == refusal, path
    assert client.refusal("GET", f"static/{uuid.uuid4()}/images/{image}") == (404, 10)
    picture = client("GET", f"static/{client.server.token}/images/{image}", headers={})
    assert (
        picture.content.startswith(b"\xff\xd8")
        and picture.content == client("GET", f"recognition/faces/{image}/img").content
    )
    key = {"x-api-key": client.server.token}
    assert client("GET", "recognition/subjects/", headers=key | {"Host": "compreface:8000"}).json() == {
        "subjects": ["Ada"]
    }
    assert client.refusal("GET", "recognition/subjects", headers=key | {"Origin": "https://evil.example"})[0] == 403


@pytest.mark.parametrize(
    ("boundary", "disposition"),
    [
        ('boundary="X"', "form-data; name=file; filename=a.jpg; filename*=utf-8''a.jpg"),
        ("boundary=X; charset=UTF-8", 'form-data; name="file"'),
        ("charset=UTF-8;Boundary=X", 'form-data; filename="a; name=b.jpg";NAME="file"'),
    ],
)
def test_forms_as_other_clients_write_them(client, photo, boundary, disposition):
    head = f"--X\r\nContent-Type: image/jpeg\r\ncontent-disposition: {disposition}\r\n\r\n".encode()
    body = head + file(photo("simm"))["file"][1] + b"\r\n--X--\r\n"
    headers = {"x-api-key": client.server.token, "Content-Type": f"multipart/form-data; {boundary}"}
    assert len(client("POST", "detection/detect", data=body, headers=headers).json()["result"]) == 1
    assert client.refusal("POST", "detection/detect", data=body[:-20], headers=headers)[0] == 400


def test_odd_requests_and_errors(client, photo):
    added = client("POST", "recognition/faces", files=file(photo("Simm1")), data={"subject": "Ada"})
    assert (
        added.status_code == 201 and client("POST", "recognition/subjects", json={"subject": "Bob"}).status_code == 201
    )
    image = added.json()["image_id"]
    query = "recognition/recognize?&face_plugins=undefined&det_prob_threshold=0.8&status=False&prediction_count=-1"
    plain = client("POST", query, files=file(photo("simm"))).json()
    encoded = base64.encodebytes(file(photo("simm"))["file"][1]).decode()
    assert plain == client("POST", query, json={"file": encoded}).json() and plain.keys() == {"result"}
    crop = client("GET", f"recognition/faces/{image}/img").content
    (whole,) = client("POST", "recognition/recognize?detect_faces=false", files={"file": crop}).json()["result"]
    assert whole["box"]["x_max"] == 192 and whole["subjects"][0]["similarity"] > 0.9

    for refusal, path, keywords in (
        ((400, 28), "recognition/recognize", {"files": file(photo("no-face"))}),
        ((400, 31), "recognition/faces?subject=Eve", {"files": file(photo("three-people"))}),
        ((400, 33), "recognition/faces", {"files": file(photo("simm"))}),
        ((400, 5), "recognition/subjects", {"json": {"subject": " "}}),
        ((400, 21), "detection/detect", {"files": {"file": b"text"}}),
        ((400, 21), "detection/detect", {"json": {"file": "*"}}),
        ((400, 34), "verification/verify", {"files": file(photo("simm"), "source_image")}),
        (
            (400, 34),
            "detection/detect",
            {
                "data": b"--x\r\n",
                "headers": {"x-api-key": client.server.token, "content-type": "multipart/form-data; boundary=x"},
            },
        ),
        ((400, 12), "recognition/recognize?prediction_count=0", {"files": file(photo("simm"))}),
        ((400, 36), "detection/detect?limit=many", {"files": file(photo("simm"))}),
        ((400, 37), "recognition/embeddings/recognize", {"json": {"embeddings": [[1, 2]]}}),
        ((404, 11), f"recognition/faces/{uuid.uuid4()}/verify", {"files": file(photo("simm"))}),
    ):
        assert client.refusal("POST", path, **keywords) == refusal, path
    assert client.refusal("DELETE", f"recognition/faces/{uuid.uuid4()}") == (404, 44)
    assert client("GET", f"recognition/faces/{uuid.uuid4()}/img").content == b""
    assert client("GET", "recognition/faces?page=1&size=1&subject=Ada").json()["faces"] == []
    assert client("POST", "recognition/faces/delete", json=[str(uuid.uuid4()), image]).json() == [added.json()]


def test_embeddings(client, photo):
    image = client.faces.add(photo("Simm1"), "Ada")["image_id"]
    ada, other = (
        client.detection.detect(photo(name), {"face_plugins": "calculator"})["result"][0]["embedding"]
        for name in ("simm", "salley")
    )
    result = client("POST", "recognition/embeddings/recognize", json={"embeddings": [ada, other]}).json()["result"]
    assert [(it["embedding"], it["similarities"][0]["similarity"] >= 0.6) for it in result] == [
        (ada, True),
        (other, False),
    ]
    for path, body in (
        (f"recognition/embeddings/faces/{image}/verify", {"embeddings": [other, ada]}),
        ("verification/embeddings/verify", {"source": ada, "targets": [other, ada]}),
    ):
        result = client("POST", path, data=json.dumps(body)).json()["result"]
        assert [(it["embedding"], it["similarity"] >= 0.6) for it in result] == [(ada, True), (other, False)]
