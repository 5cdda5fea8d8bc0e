"""Every limit on input, in one place. Each is far above what users bring."""

MEGABYTE = 1024 * 1024

TEXT_FILE_BYTES = 64 * MEGABYTE
JSON_FILE_BYTES = 256 * MEGABYTE
YAML_FILE_BYTES = 16 * MEGABYTE
# The unpacked size of an .xlsx file, and the cells in the used range of a sheet.
WORKBOOK_UNPACKED_BYTES = 512 * MEGABYTE
WORKBOOK_CELLS = 20_000_000
MODEL_REPLY_BYTES = 32 * MEGABYTE
EXPERIMENT_ANSWERS = 50_000
NESTING_DEPTH = 100
# Values that YAML aliases may add to a document, counting each use in full.
YAML_ALIAS_VALUES = 1_000_000
# A long text counts as many values.
YAML_CHARACTERS_PER_VALUE = 32
NUMBER_DIGITS = 1_000

# `assay bench review`: the answers in a sample, one comment, and one request from the page.
REVIEW_ITEMS = 5_000
REVIEW_COMMENT_CHARACTERS = 10_000
REVIEW_REQUEST_BYTES = MEGABYTE

# `assay accept`: one response body after decompression, and requests in flight at once.
RESPONSE_BYTES = 16 * MEGABYTE
CONCURRENT_REQUESTS = 500
# The code index skips larger files, and says so.
INDEXED_SOURCE_BYTES = 16 * MEGABYTE
INDEXED_DATA_BYTES = MEGABYTE
QUERY_CHARACTERS = 10_000
PIPELINE_RESPONSE_BYTES = 16 * MEGABYTE

# Each of stdout and stderr of a sandboxed command, and the paths and arguments in its trace.
CAPTURED_OUTPUT_BYTES = 16 * MEGABYTE
TRACE_BYTES = 16 * MEGABYTE
# `assay skill`: the files of a skill and its profiles, and the files that an agent leaves, in all.
SKILL_FILES = 20_000
SKILL_BYTES = 256 * MEGABYTE
PRODUCED_BYTES = 16 * MEGABYTE
LOOKUPS_PER_ATTEMPT = 500
AGENT_REQUEST_BYTES = 32 * MEGABYTE

# One metadata file of a 1C project, and the opening and closing tags in it.
XML_FILE_BYTES = 64 * MEGABYTE
XML_TAGS = 2_000_000
