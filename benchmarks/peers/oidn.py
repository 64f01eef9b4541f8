"""Intel's Open Image Denoise, a neural network, as a baseline for denoising quality."""

import ctypes
from pathlib import Path

import numpy as np

CPU_DEVICE = 1
FLOAT3 = 3


def denoise_with_oidn(library: Path, color: np.ndarray, albedo: np.ndarray, normal: np.ndarray) -> np.ndarray:
    """Assumes that `albedo` and `normal` are noise-free."""
    oidn = ctypes.CDLL(str(library))
    oidn.oidnNewDevice.restype = oidn.oidnNewFilter.restype = ctypes.c_void_p
    device = ctypes.c_void_p(oidn.oidnNewDevice(CPU_DEVICE))
    oidn.oidnCommitDevice(device)
    network = ctypes.c_void_p(oidn.oidnNewFilter(device, b"RT"))
    images = {b"color": color, b"albedo": np.clip(albedo, 0, 1), b"normal": normal, b"output": np.zeros_like(color)}
    layout = [ctypes.c_size_t(number) for number in (color.shape[1], color.shape[0], 0, 0, 0)]
    for name, image in images.items():
        oidn.oidnSetSharedFilterImage(network, name, ctypes.c_void_p(image.ctypes.data), FLOAT3, *layout)
    for option in (b"hdr", b"cleanAux"):
        oidn.oidnSetFilterBool(network, option, True)
    oidn.oidnCommitFilter(network)
    oidn.oidnExecuteFilter(network)
    message = ctypes.c_char_p()
    if oidn.oidnGetDeviceError(device, ctypes.byref(message)):
        raise RuntimeError(f"Open Image Denoise failed: {message.value!r}")
    oidn.oidnReleaseFilter(network)
    oidn.oidnReleaseDevice(device)
    return images[b"output"]
