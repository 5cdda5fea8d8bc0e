"""Generating answers with models. `prepare` validates the input, and `generate` sends the requests."""

from assay.bench.generation.plan import Order, Plan, prepare
from assay.bench.generation.runner import GenerationInterrupted, GenerationResult, generate

__all__ = ["GenerationInterrupted", "GenerationResult", "Order", "Plan", "generate", "prepare"]
