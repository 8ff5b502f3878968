#!/usr/bin/env python3
"""Usage: to-pytorch.py [LAUNCH LINE]

Hands a pipeline's frames to PyTorch on the GPU, with no copy and no wait on the host. Without a
launch line they are a test pattern as a detector's input. A line of your own ends in CUDA memory:

    ... ! cudanormalize ! other/tensors(memory:CUDAMemory)
    ... cudastereo output=depth ... ! video/x-raw(memory:CUDAMemory)
"""

import sys
from collections.abc import Iterator

import torch
from gst_frames import Frame, frames

DEFAULT = (
    "videotestsrc num-buffers=5 ! video/x-raw,format=NV12,width=1920,height=1080 ! "
    "cudanormalize fit=letterbox mean=imagenet std=imagenet ! "
    "other/tensors(memory:CUDAMemory),types=float32,dimensions=640:640:3:1"
)


def tensors(description: str) -> Iterator[tuple[torch.Tensor, Frame]]:
    """Each tensor is the frame's own memory: clone it to keep it past the next."""
    torch.zeros(1, device="cuda")  # makes PyTorch's context current
    for frame in frames(description, share_cuda=True):
        if frame.stream is None:
            raise ValueError("the pipeline does not end in CUDA memory")
        producer = torch.cuda.ExternalStream(frame.stream)
        torch.cuda.current_stream().wait_stream(producer)
        yield torch.as_tensor(frame), frame
        producer.wait_stream(torch.cuda.current_stream())


def box_in_source(frame: Frame, box: list[float]) -> list[float]:
    """Maps left, top, right and bottom from cudanormalize's output back to its input."""
    meta = "GstCvisNormalizeMeta"
    return [
        (side - (frame.number(meta, f"offset-{axis}") or 0))
        / (frame.number(meta, f"scale-{axis}") or 1)
        for side, axis in zip(box, "xyxy", strict=True)
    ]


def main() -> None:
    for tensor, frame in tensors(" ".join(sys.argv[1:]) or DEFAULT):
        # A network would run here, on tensor[None].
        values = tensor.float()
        if scale := frame.number("GstCvisDepthMeta", "scale"):
            offset = frame.number("GstCvisDepthMeta", "offset") or 0
            found = f"median {(values[values != 0].nanmedian() * scale + offset).item():.3f}"
        else:
            box = box_in_source(frame, [160, 230, 480, 410])
            found = (
                f"mean {values.mean().item():.4f}, box {[round(side) for side in box]}"
            )
        print(f"{tuple(tensor.shape)} {tensor.dtype} on {tensor.device}: {found}")


if __name__ == "__main__":
    main()
