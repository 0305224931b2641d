"""Builds the kernel module for Debian's kernels, and runs it in them."""
