"""The built-in engine, which runs answers on Assay's own BSL interpreter and infobase."""
