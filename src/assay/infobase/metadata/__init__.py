"""The metadata model of a configuration, and its loaders: `config_spec.yaml`, Designer XML and EDT."""
