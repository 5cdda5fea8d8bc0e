"""Lists the modules that declare the global functions, properties and types of the object model."""

from typing import Final

from assay.bsl.library import xml_reader
from assay.infobase.objects import (
    access_rights,
    constants,
    deletion,
    documents,
    environment,
    filters,
    functional_options,
    global_functions,
    global_managers,
    locks,
    record_sets,
    session_functions,
    session_parameters,
    settings_storage,
    templates,
    transactions,
    user_messages,
    writable,
    xdto_serializer,
)

OBJECT_MODULES: Final = (
    access_rights,
    constants,
    deletion,
    documents,
    environment,
    filters,
    functional_options,
    global_functions,
    global_managers,
    locks,
    record_sets,
    session_functions,
    session_parameters,
    settings_storage,
    templates,
    transactions,
    user_messages,
    writable,
    xdto_serializer,
    xml_reader,
)
