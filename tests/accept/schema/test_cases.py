import pytest


@pytest.mark.parametrize(
    ("cases", "settings"),
    [
        ("id,expected_x\na,1.234\nb,2000.5\n", {}),
        ("Prices;\n\nID;Expected_x\r\na;1,234\r\n;\r\nb;2 000,50\r\n", {}),
        ('id,expected_x\na,"1,234"\nb,"2.000,5"\n', {}),
        ("id;expected_x\na;1,234\nb;2000.5\n", {"decimal_mark": ","}),
    ],
)
def test_numbers_are_parsed_in_spreadsheet_formats(serve, run_accept, cases, settings):
    server = serve(lambda request: {"x": [1.234, 2000.5][request.number - 1]})
    assert run_accept(server, cases, ["mismatches == 0"], **settings).passed
