import json


def test_doctor_reports_working_embedded_engine(assay):
    process = assay("bench", "doctor", "--json")
    assert process.returncode == 0, process.stdout
    states = {finding["subject"]: finding["level"] for finding in json.loads(process.stdout)}
    assert states["embedded engine, category A"] == states["embedded engine, category B"] == "ok"
