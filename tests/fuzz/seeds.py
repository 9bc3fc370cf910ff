"""Small valid inputs for each reader, to start fuzzing from."""

import base64
import io
import json
import random
import struct
import subprocess
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import pillow_heif
import tifffile
from onnx import TensorProto, helper, numpy_helper
from PIL import ExifTags, Image, ImageCms

FORMATS = Path(__file__).resolve().parents[1] / "formats"


def onnx() -> Iterator[bytes]:
    def weights(name: str, *shape: int) -> TensorProto:
        return numpy_helper.from_array(np.full(shape, 0.5, np.float32), name)

    node = helper.make_node
    constants = [weights("filters", 2, 3, 3, 3), weights("two", 2), weights("slopes", 2, 1, 1), weights("dense", 2, 3)]
    constants.append(helper.make_tensor("scales", TensorProto.FLOAT, [4], [1, 1, 2, 2]))
    constants += [weights("step"), numpy_helper.from_array(np.array(3, np.int8), "zero")]
    constants.append(numpy_helper.from_array(np.ones((2, 2, 1, 1), np.int8), "bytes"))
    grid = ["step", "zero"]
    flat = node("Constant", [], ["flat"], value=helper.make_tensor("", TensorProto.INT64, [2], [1, -1]))
    endings = [
        [node("BatchNormalization", ["a", *["two"] * 4], ["b"], epsilon=0.1), node("PRelu", ["b", "slopes"], ["y"])],
        [
            node("GlobalAveragePool", ["a"], ["b"]),
            flat,
            node("Reshape", ["b", "flat"], ["c"]),
            node("MatMul", ["c", "dense"], ["y"]),
        ],
        [node("MaxPool", ["a"], ["b"], kernel_shape=[2, 2], auto_pad="SAME_UPPER"), node("Add", ["a", "b"], ["y"])],
        [node("Resize", ["a", "", "scales"], ["b"], mode="nearest"), node("Clip", ["b"], ["y"], min=0.0, max=6.0)],
        [node("Transpose", ["a"], ["b"], perm=[0, 2, 3, 1]), node("Sigmoid", ["b"], ["y"])],
        [
            node("ReduceMean", ["a"], ["b"], axes=[2, 3]),
            node("Sigmoid", ["b"], ["c"]),
            node("Mul", ["a", "c"], ["y"]),
        ],
        [
            node("QuantizeLinear", ["a", *grid], ["b"]),
            node("QLinearConv", ["b", *grid, "bytes", "two", "zero", *grid], ["c"]),
            node("DequantizeLinear", ["c", *grid], ["d"]),
            node("DequantizeLinear", ["bytes", "slopes"], ["e"], axis=1, block_size=2),
            node("Conv", ["d", "e"], ["y"]),
        ],
        [
            node("DynamicQuantizeLinear", ["a"], ["b", "c", "d"]),
            node("ConvInteger", ["b", "bytes", "d", "zero"], ["e"]),
            node("Mul", ["c", "step"], ["f"]),
            node("Mul", ["e", "f"], ["y"]),
        ],
    ]
    ports = [[helper.make_tensor_value_info(name, TensorProto.FLOAT, [1, 3, 8, 8])] for name in "xy"]
    for ending in endings:
        first = node("Conv", ["x", "filters", "two"], ["a"], pads=[1] * 4, strides=[2, 2], group=1)
        graph = helper.make_graph([first, *ending], "seed", ports[0], ports[1], constants)
        yield helper.make_model(graph).SerializeToString()


def model() -> Iterator[bytes]:
    # A 3x3 depthwise layer with two columns of padding, whose strips take different kernels.
    yield base64.b64decode("BABCsU4DdAk7VE5RLiAd7u7u7u7u7u7u7u7u7gIYCA4A7u7uqqqqqqqqAACq")
    choices = random.Random(1)
    for length in range(8, 200, 4):
        yield bytes(choices.randrange(4) * choices.randrange(60) for _ in range(length))


def dlib() -> Iterator[bytes]:
    """dlib's ResNet, with one channel in every layer."""

    def numbers(*values: int) -> bytes:
        return b"".join(bytes([1, value]) for value in values)

    def tensor(count: int) -> bytes:
        return numbers(2, count, 1, 1, 1) + struct.pack("<f", 0.5) * count

    def layer(name: str, content: bytes = b"") -> bytes:
        return numbers(len(name)) + name.encode() + content + b"110" + tensor(0) * 3

    def window(size: int, stride: int) -> bytes:
        return numbers(size, size, stride, stride, *[size // 2 if stride == 1 else 0] * 2)

    def unit(inputs: int, stride: int) -> bytes:
        convolution = layer("con_4", tensor(9 * inputs + 1) + numbers(1) + window(3, stride) + numbers(*[0] * 18))
        return convolution + (numbers(1) if inputs == 3 else b"") + layer("affine_", tensor(2) + numbers(*[0] * 11))

    relu, pool = layer("relu_"), layer("avg_pool_2", window(2, 2))
    file = numbers(1, 13) + b"loss_metric_2" + numbers(0, 0, 0, 0, 2, 3, 21) + b"input_rgb_image_sized"
    file += numbers(*[0] * 6, 150, 150) + unit(3, 2) + relu + layer("max_pool_2", window(3, 2))
    for halves in (block == "v" for block in "---v---v--v--v"):
        file += unit(1, 1 + halves) + relu + unit(1, 1) + pool * halves + layer("add_prev_") + relu
    yield file + pool + layer("fc_2", numbers(32, 1) + tensor(32) + numbers(*[0] * 19))


def pack() -> Iterator[bytes]:
    source = {"file": "a.onnx", "sha256": "a" * 64, "bytes": 9, "hub": {"repository": "a/b", "revision": "main"}}
    source |= {"urls": ["https://example.org"], "licence": "MIT", "precision": "int8"}
    feeding = {"size": 112, "channels": "rgb", "mean": [1, 2, 3], "std": 2, "format": "onnx"}
    feeding |= {"landmarks": [[38, 51], [73, 51], [56, 71], [41, 92], [70, 92]]}
    plain = {"detector": {"file": "a.onnx"}, "embedder": source | feeding, "pair_threshold": 0.3}
    yield json.dumps(plain).encode()
    yield json.dumps(
        plain | {"name": "a", "description": "b", "calibration": {"stranger_cosines": [0.2, 0.3]}}
    ).encode()


def npy() -> Iterator[bytes]:
    arrays = [np.ones((2, 3), "<f4"), np.ones((3, 2), ">f8", order="F"), np.ones((2, 1, 2), "<f8")]
    for version, array in enumerate(arrays, start=1):
        np.lib.format.write_array(file := io.BytesIO(), array, (version, 0))
        yield file.getvalue()


def index() -> Iterator[bytes]:
    for file in sorted(FORMATS.glob("*.v[0-9]*")):
        yield file.read_bytes()
    # A saved index of two faces, with the codes that only a large one has. Those of 32 dimensions take 8,888 bytes.
    codes = np.full(8888 // 4, 0.125, np.float32)
    faces = np.arange(2).tobytes() + np.eye(2, 32, dtype=np.float32).tobytes()
    yield struct.pack("<8sIIQQQ", b"l1findex", 2, 32, 2, 1, codes.nbytes) + faces + codes.tobytes() + bytes(8)


def media() -> Iterator[bytes]:
    pillow_heif.register_heif_opener()
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    exif.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.DateTimeOriginal] = "2024:12:31 23:59:59"
    picture = Image.effect_mandelbrot((16, 16), (-2, -1, 1, 1), 9).convert("RGB")
    for kind in ("jpeg", "png", "webp", "tiff", "heif", "gif", "bmp", "ppm"):
        picture.save(file := io.BytesIO(), kind, exif=exif.tobytes())
        yield file.getvalue()
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    for kind in ("jpeg", "png", "webp", "tiff", "heif"):
        picture.save(file := io.BytesIO(), kind, icc_profile=profile, xmp=next(xmp()))
        yield file.getvalue()
    picture.save(file := io.BytesIO(), "heif", color_primaries=9, transfer_characteristics=16, exif=exif.tobytes())
    yield file.getvalue().replace(b"cdsc\0\2\0\1\0\1", b"cdsc\0\2\0\1\0\7")  # Its EXIF is of no picture.
    yield file.getvalue().replace(b"nclx\0\x09", b"nclx\0\x63")  # No standard has these primaries.
    for kind in ("png", "webp", "tiff", "heif", "gif"):
        picture.save(file := io.BytesIO(), kind, save_all=True, append_images=[picture.rotate(90)], duration=100)
        yield file.getvalue()
    tifffile.imwrite(file := io.BytesIO(), np.ones((16, 16, 4), np.uint16), photometric="separated", tile=(16, 16))
    yield file.getvalue()
    tifffile.imwrite(file := io.BytesIO(), np.ones((3, 8, 8), np.float32), photometric="rgb", planarconfig="separate")
    yield file.getvalue()
    hdr = "-pix_fmt yuv420p10 -color_trc arib-std-b67 -color_primaries bt2020 -c:v ffv1 -f matroska"
    for output in (
        "-f mjpeg",
        "-f h264",
        "-f mpegts",
        "-f avi",
        "-movflags empty_moov -timecode 01:00:00:00 -f mov",
        hdr,
    ):
        yield subprocess.check_output(f"ffmpeg -v error -f lavfi -i testsrc=s=32x32:d=0.2 {output} -".split())


def xmp() -> Iterator[bytes]:
    yield b"""<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
      <rdf:Description xmlns:m="http://www.metadataworkinggroup.com/schemas/regions/"
        xmlns:a="http://ns.adobe.com/xmp/sType/Area#" xmlns:d="http://ns.adobe.com/xap/1.0/sType/Dimensions#">
      <m:Regions rdf:parseType="Resource"><m:AppliedToDimensions d:w="16" d:h="16" d:unit="pixel"/>
      <m:RegionList><rdf:Bag><rdf:li><rdf:Description m:Name="Bob" m:Type="Face">
      <m:Area a:x="0.25" a:y="0.25" a:w="0.3" a:h="0.3" a:unit="normalized"/></rdf:Description></rdf:li></rdf:Bag>
      </m:RegionList></m:Regions></rdf:Description></rdf:RDF></x:xmpmeta>"""
    yield b"""<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
      <rdf:Description xmlns:m="http://ns.microsoft.com/photo/1.2/" xmlns:t="http://ns.adobe.com/tiff/1.0/"
        xmlns:i="http://ns.microsoft.com/photo/1.2/t/RegionInfo#" xmlns:r="http://ns.microsoft.com/photo/1.2/t/Region#"
        xmlns:p="http://ns.adobe.com/photoshop/1.0/" t:Orientation="6" p:DateCreated="2011-07">
      <m:RegionInfo rdf:parseType="Resource"><i:Regions><rdf:Bag>
      <rdf:li r:PersonDisplayName="Bob" r:Rectangle="0.1, 0.6, 0.3, 0.3"/>
      </rdf:Bag></i:Regions></m:RegionInfo></rdf:Description></rdf:RDF>"""
    yield b'{"photoTakenTime": {"timestamp": "1309780800"}}'


def form() -> Iterator[bytes]:
    yield b"""multipart/form-data; boundary="X"; charset=UTF-8\n--X\r\nContent-Disposition: form-data; name=a\r\n\r
one\r\n--X\r\nContent-Disposition: form-data; filename="b;c"; name="d"\r\n\r\ntwo\r\n--X--\r\n"""


SEEDS: dict[str, Callable[[], Iterator[bytes]]] = {
    it.__name__: it for it in (media, model, onnx, index, dlib, pack, npy, xmp, form)
}
