"""Writes random kernels whose results C++ defines, whatever the inputs and the order of the threads."""

from generator.families import Family
from generator.kernel import Kernel, generate_kernel

__all__ = ["Family", "Kernel", "generate_kernel"]
