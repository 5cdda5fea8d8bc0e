"""Builds the global context of server code: the standard library plus the platform's objects and queries."""

from typing import Final

from assay.bsl.library.standard import STANDARD
from assay.bsl.runtime.declarations import Library
from assay.infobase.metadata import system_enums
from assay.infobase.objects import global_managers, metadata_objects, metadata_types
from assay.infobase.objects.library import OBJECT_MODULES
from assay.infobase.query import query_object
from assay.infobase.query.results import columns, result, selection, temporary_tables
from assay.infobase.storage import references

_PLATFORM_MODULES: Final = (
    *OBJECT_MODULES,
    metadata_objects,
    metadata_types,
    columns,
    query_object,
    result,
    selection,
    temporary_tables,
    references,
    system_enums,
)

PLATFORM: Final = Library(_PLATFORM_MODULES, STANDARD, global_managers.ConfigurationTypes())
