"""Runs a Weft kernel in place on a tensor, and takes a Weft buffer as another, with no copy.

usage: main.py libtensors.so [torch | numpy]
"""

import ctypes
import importlib
import sys
from typing import Protocol

DL_CPU, DL_CUDA = 1, 2
# A capsule keeps only the address of its name.
FRESH, USED = b"dltensor", b"used_dltensor"

python = ctypes.pythonapi
python.PyCapsule_GetPointer.restype = ctypes.c_void_p
python.PyCapsule_New.restype = ctypes.py_object


class Tensor(Protocol):
    def __dlpack__(self) -> object: ...


class Kernels:
    def __init__(self, path: str) -> None:
        # It keeps the interpreter's lock, which a tensor's deleter may need.
        self.library = ctypes.PyDLL(path)
        self.library.softplus_in_place.restype = self.library.times_table.restype = ctypes.c_char_p

    def softplus_in_place(self, tensor: Tensor, stream: int) -> None:
        capsule = ctypes.py_object(tensor.__dlpack__())
        managed = ctypes.c_void_p(python.PyCapsule_GetPointer(capsule, FRESH))
        if failure := self.library.softplus_in_place(managed, ctypes.c_void_p(stream)):
            raise RuntimeError(failure.decode())
        python.PyCapsule_SetName(capsule, USED)

    def times_table(self, on_gpu: bool, side: int) -> "Exported":
        managed = ctypes.c_void_p()
        if failure := self.library.times_table(b"cuda" if on_gpu else b"cpu", side, ctypes.byref(managed)):
            raise RuntimeError(failure.decode())
        return Exported(python.PyCapsule_New(managed, FRESH, None), DL_CUDA if on_gpu else DL_CPU)


class Exported:
    """What `from_dlpack` takes, once."""

    def __init__(self, capsule: object, device_type: int) -> None:
        self.capsule, self.device_type = capsule, device_type

    def __dlpack__(self, **_options: object) -> object:
        return self.capsule

    def __dlpack_device__(self) -> tuple[int, int]:
        return self.device_type, 0


def main(path: str, library: str = "torch") -> int:
    kernels, arrays = Kernels(path), importlib.import_module(library)
    on_gpu = library == "torch" and arrays.cuda.is_available()
    stream = arrays.cuda.current_stream().cuda_stream if on_gpu else 0

    table = arrays.from_dlpack(kernels.times_table(on_gpu, 300))
    whole = table / 20_000 - 2
    expected = whole + 0
    expected[::2, 10:] = arrays.log1p(arrays.exp(whole[::2, 10:]))
    kernels.softplus_in_place(whole[::2, 10:].T, stream)

    is_right = bool(table[299, 17] == 299 * 17) and bool(arrays.allclose(whole, expected))
    print(f"{library} on {'cuda' if on_gpu else 'cpu'}: {'right' if is_right else 'wrong'}")
    return 0 if is_right else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
