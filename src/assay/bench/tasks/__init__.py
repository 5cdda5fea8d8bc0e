"""Benchmark tasks: their model, file schemas and loader. The bundled bank is in `category_*`."""
