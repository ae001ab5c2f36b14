"""Writes random kernels whose results C++ defines, whatever the inputs and the order of the threads."""

from generator.kernel import generate_kernel

__all__ = ["generate_kernel"]
