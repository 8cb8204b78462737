"""Torch building blocks that the studies share."""
