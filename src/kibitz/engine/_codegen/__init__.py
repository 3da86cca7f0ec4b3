"""A typed program to LLVM IR. Nothing here knows any game."""

from kibitz.engine._codegen.module import generate

__all__ = ["generate"]
