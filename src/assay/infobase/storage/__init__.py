"""Stores the data of an infobase in SQLite: schema, value encoding, transactions and the access log."""
