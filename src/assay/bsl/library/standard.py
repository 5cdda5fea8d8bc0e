"""Builds the standard library, which both dialects share."""

from typing import Final

from assay.bsl.library import (
    bitwise,
    date_format,
    dates,
    error_info,
    formatting,
    internal_format,
    math_functions,
    output,
    periods,
    random_numbers,
    reflection,
    spellout,
    strings,
    templates,
    text_document,
    uuids,
    value_storage,
    xml_conversion,
    xml_writer,
)
from assay.bsl.library.binary import base_stream, buffer, conversions, data, encodings, hashing, streams
from assay.bsl.library.collections import (
    array,
    columns,
    errors,
    indexes,
    map,
    ordering,
    qualifiers,
    structure,
    type_description,
    value_list,
    value_table,
    value_tree,
)
from assay.bsl.library.json import dates as json_dates
from assay.bsl.library.json import functions as json_functions
from assay.bsl.library.json import reader as json_reader
from assay.bsl.library.json import settings as json_settings
from assay.bsl.library.json import writer as json_writer
from assay.bsl.library.patterns import onec as pattern_onec
from assay.bsl.library.patterns import onescript as pattern_onescript
from assay.bsl.library.patterns import results as pattern_results
from assay.bsl.runtime.declarations import Library

# Every module that declares a global name or an error message. The order breaks ties in `classify_error`.
STANDARD_MODULES: Final = (
    errors,
    array,
    columns,
    indexes,
    map,
    ordering,
    qualifiers,
    structure,
    type_description,
    value_list,
    value_table,
    value_tree,
    buffer,
    conversions,
    data,
    encodings,
    hashing,
    base_stream,
    streams,
    bitwise,
    date_format,
    dates,
    error_info,
    formatting,
    uuids,
    internal_format,
    json_dates,
    json_functions,
    json_reader,
    json_settings,
    json_writer,
    math_functions,
    output,
    pattern_onec,
    pattern_onescript,
    pattern_results,
    periods,
    random_numbers,
    reflection,
    value_storage,
    strings,
    templates,
    text_document,
    spellout,
    xml_conversion,
    xml_writer,
)

STANDARD: Final = Library(STANDARD_MODULES)
