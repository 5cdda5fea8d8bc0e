"""The engines that execute answers. Worker processes import this package, so it has no heavy imports."""
