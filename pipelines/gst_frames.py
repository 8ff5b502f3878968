"""The frames of a GStreamer pipeline as arrays, with no copy, through ctypes alone.

A frame in CUDA memory has `__cuda_array_interface__`, for torch.as_tensor() or cupy.asarray(), and
one in system memory has `__array_interface__`, for numpy.asarray(). Frames are tensors, such as
cudanormalize's or cudastereo's points, or grey video, such as cudastereo's depth.
"""

import ctypes as c
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

POINTER = c.c_void_p
STATE_NULL, STATE_PLAYING = 1, 4
MESSAGE_ERROR, MESSAGE_WARNING = 2, 4
MAP_READ, MAP_CUDA = 1, 1 << 17
TYPES = {
    "float32": "<f4",
    "float16": "<f2",
    "uint8": "|u1",
    "int8": "|i1",
    "uint16": "<u2",
}
TYPES |= {"GRAY8": "|u1", "GRAY16_LE": "<u2"}

libraries = c.CDLL(None)
for library in ("gstreamer", "gstapp", "gstvideo", "gstcuda"):
    c.CDLL(f"lib{library}-1.0.so.0", c.RTLD_GLOBAL)


class Error(c.Structure):
    _fields_ = [("domain", c.c_uint32), ("code", c.c_int), ("message", c.c_char_p)]


class MapInfo(c.Structure):
    _fields_ = [
        ("memory", POINTER),
        ("flags", c.c_int),
        ("data", POINTER),
        ("rest", POINTER * 10),
    ]


class VideoMeta(c.Structure):
    _fields_ = [
        ("meta_and_buffer", POINTER * 3),
        ("geometry", c.c_int * 6),
        ("offset", c.c_size_t * 4),
        ("stride", c.c_int * 4),
    ]


def call(name: str, *arguments: Any, result: Any = POINTER) -> Any:
    """Calls a C function. Text goes as UTF-8, and a pointer comes back as POINTER or None."""
    function = libraries[name]
    function.restype = result
    value = function(
        *(each.encode() if isinstance(each, str) else each for each in arguments)
    )
    return POINTER(value) if result is POINTER and value else value


def text_in(fields: POINTER, name: str) -> str:
    value: bytes | None = call(
        "gst_structure_get_string", fields, name, result=c.c_char_p
    )
    return (value or b"").decode()


def integer_in(fields: POINTER, name: str) -> int:
    value = c.c_int()
    call("gst_structure_get_int", fields, name, c.byref(value))
    return value.value


def array_layout(caps: POINTER, buffer: POINTER, address: int) -> dict[str, Any]:
    fields = call("gst_caps_get_structure", caps, 0)
    kind = text_in(fields, "types") or text_in(fields, "format")
    if kind not in TYPES:
        raise ValueError(f"the frames are {kind}, not tensors or grey video")
    layout: dict[str, Any] = {"version": 3, "typestr": TYPES[kind]}
    if dimensions := text_in(fields, "dimensions"):
        shape = [*map(int, dimensions.split(":")), 1, 1][2::-1]
        return layout | {"shape": tuple(shape), "data": (address, False)}

    width, height = integer_in(fields, "width"), integer_in(fields, "height")
    sample_bytes = int(TYPES[kind][2])
    stride = (width * sample_bytes + 3) // 4 * 4
    if found := call("gst_buffer_get_video_meta", buffer):
        meta = VideoMeta.from_address(found.value)
        address, stride = address + meta.offset[0], meta.stride[0]
    strides = (stride, sample_bytes)
    return layout | {
        "shape": (height, width),
        "strides": strides,
        "data": (address, False),
    }


@dataclass
class Frame:
    """Valid until the next frame is asked for."""

    buffer: POINTER
    layout: dict[str, Any]
    stream: (
        int | None
    )  # that writes the frame, and will write its memory again; None on the host

    def __post_init__(self) -> None:
        name = (
            "__array_interface__" if self.stream is None else "__cuda_array_interface__"
        )
        setattr(self, name, self.layout)

    def fields(self, meta_name: str) -> POINTER | None:
        meta = call("gst_buffer_get_custom_meta", self.buffer, meta_name)
        return call("gst_custom_meta_get_structure", meta) if meta else None

    def number(self, meta_name: str, field: str) -> float | None:
        """A floating-point field of a custom meta, if the frame has both."""
        fields, value = self.fields(meta_name), c.c_double()
        found = fields and call(
            "gst_structure_get_double", fields, field, c.byref(value), result=c.c_int
        )
        return value.value if found else None

    def text(self, meta_name: str, field: str) -> str:
        """The same for text, which is empty if it is not there."""
        fields = self.fields(meta_name)
        return text_in(fields, field) if fields else ""


def share_current_cuda_context(pipeline: POINTER) -> None:
    """Pointers mean something only in their own context, so the pipeline must use the caller's."""
    driver = c.CDLL("libcuda.so.1")
    handle, device = POINTER(), c.c_int()
    if driver.cuCtxGetCurrent(c.byref(handle)) or driver.cuCtxGetDevice(
        c.byref(device)
    ):
        raise RuntimeError("no CUDA context is current: use the GPU once before this")
    call("gst_cuda_load_library")
    cuda_context = call("gst_cuda_context_new_wrapped", handle, device)
    context = call("gst_context_new_cuda_context", cuda_context)
    call("gst_element_set_context", pipeline, context)
    call("gst_mini_object_unref", context)
    call("gst_object_unref", cuda_context)


def take_text(error: Any) -> str:
    text: str = error.contents.message.decode()
    call("g_error_free", error)
    return text


def read_bus(bus: POINTER) -> None:
    """Raises an error, and passes on warnings, such as of swapped cameras."""
    while message := call("gst_bus_pop_filtered", bus, MESSAGE_ERROR | MESSAGE_WARNING):
        failed = call(
            "gst_message_has_name", message, "GstMessageError", result=c.c_int
        )
        parse = "gst_message_parse_error" if failed else "gst_message_parse_warning"
        error = c.POINTER(Error)()
        call(parse, message, c.byref(error), None)
        call("gst_mini_object_unref", message)
        if failed:
            raise RuntimeError(take_text(error))
        warnings.warn(take_text(error), RuntimeWarning, stacklevel=3)


def mapped_frame(sample: POINTER) -> Iterator[Frame]:
    buffer, caps = (
        call("gst_sample_get_buffer", sample),
        call("gst_sample_get_caps", sample),
    )
    memory = call("gst_buffer_peek_memory", buffer, 0)
    stream = None
    if call("gst_is_cuda_memory", memory, result=c.c_int):
        handle = call(
            "gst_cuda_stream_get_handle", call("gst_cuda_memory_get_stream", memory)
        )
        stream = handle.value if handle else 0
    info = MapInfo()
    flags = MAP_READ if stream is None else MAP_READ | MAP_CUDA
    if not call("gst_buffer_map", buffer, c.byref(info), flags, result=c.c_int):
        raise RuntimeError("a frame could not be mapped")
    try:
        yield Frame(buffer, array_layout(caps, buffer, info.data), stream)
    finally:
        call("gst_buffer_unmap", buffer, c.byref(info))


def frames(description: str, *, share_cuda: bool = False) -> Iterator[Frame]:
    """Runs a launch line, to whose end a sink is added, and gives what arrives there."""
    call("gst_init", None, None)
    error = c.POINTER(Error)()
    line = f"{description} ! appsink name=frames sync=false max-buffers=2"
    pipeline = call("gst_parse_launch", line, c.byref(error))
    if error:
        raise RuntimeError(take_text(error))
    sink = call("gst_bin_get_by_name", pipeline, "frames")
    bus = call("gst_element_get_bus", pipeline)
    try:
        if share_cuda:
            share_current_cuda_context(pipeline)
        call("gst_element_set_state", pipeline, STATE_PLAYING)
        while not call("gst_app_sink_is_eos", sink, result=c.c_int):
            read_bus(bus)
            if sample := call(
                "gst_app_sink_try_pull_sample", sink, c.c_uint64(100_000_000)
            ):
                try:
                    yield from mapped_frame(sample)
                finally:
                    call("gst_mini_object_unref", sample)
        read_bus(bus)
    finally:
        call("gst_element_set_state", pipeline, STATE_NULL)
        call("gst_object_unref", bus)
        call("gst_object_unref", sink)
        call("gst_object_unref", pipeline)
