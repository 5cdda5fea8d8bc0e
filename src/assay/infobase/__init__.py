"""An in-memory implementation of the 1C:Enterprise platform API that server code uses.

`template.InfobaseTemplate` is the entry point: it builds an infobase from a task's files and opens sessions
on private copies of it. Each subpackage imports only those listed below it:

- `fixtures` loads initial data through the object model.
- `objects` is the object model: managers, references, data objects and record sets.
- `query` compiles the 1C query language to SQL and runs it.
- `storage` keeps the data in SQLite and logs each access.
- `metadata` describes the configuration's tables and fields.
"""
