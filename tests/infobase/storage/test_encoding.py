from datetime import datetime
from decimal import Decimal

from hypothesis import given, settings
from hypothesis import strategies as st

from assay.bsl.runtime.values import NULL, NUMBER_TYPE
from assay.bsl.session import Session
from assay.infobase.metadata.spec import ConfigSpec
from assay.infobase.metadata.spec_loader import build_configuration
from assay.infobase.metadata.system_enums import EXPENSE
from assay.infobase.objects.reference_members import REFERENCE_CLASSES
from assay.infobase.storage.database import Infobase
from assay.infobase.storage.encoding import box_number, decode_value, encode_value, unbox_number
from assay.infobase.storage.references import make_reference

CONFIGURATION = build_configuration(
    ConfigSpec.model_validate({"enums": {"Цвета": ["Синий", "Белый"]}}), REFERENCE_CLASSES
)
NUMBERS = st.integers() | st.decimals(-(10**20), 10**20, places=7)


@settings(derandomize=True, deadline=None)
@given(NUMBERS, NUMBERS)
def test_boxed_numbers_preserve_value_and_order(left, right):
    boxed_left, boxed_right = box_number(left), box_number(right)
    assert unbox_number(boxed_left) == left
    assert (boxed_left < boxed_right, boxed_left == boxed_right) == (left < right, left == right)


def test_every_value_type_round_trips():
    enum_value = make_reference(CONFIGURATION.tables[0], 2)
    dates = [datetime.min, datetime(9999, 12, 31, 23, 59, 59)]
    for value in [
        NULL,
        None,
        True,
        False,
        0,
        1,
        Decimal("-0.5"),
        "007",
        enum_value,
        EXPENSE,
        NUMBER_TYPE,
        *dates,
    ]:
        decoded = decode_value(encode_value(value), None, CONFIGURATION)
        assert (decoded, type(decoded)) == (value, type(value))
    assert encode_value(Decimal("-1.25"), 3) == -1250
    assert str(decode_value(-1250, 3, CONFIGURATION)) == "-1.25"


def test_new_infobase_contains_its_enum_values():
    table = CONFIGURATION.tables[0]
    with Session().activate():
        assert Infobase(CONFIGURATION).select_rows(table) == [
            [make_reference(table, 1), 0],
            [make_reference(table, 2), 1],
        ]
