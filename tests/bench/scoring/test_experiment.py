from assay import bench


def test_credentials_in_an_experiment_do_not_reach_the_run(bank, write_answers, tmp_path):
    code = 'Функция Ф(А)\nПароль = "stays-in-code";\nВозврат 1;\nКонецФункции'
    path = write_answers({"m": {"response": code, "headers": {"Authorization": "Bearer s3"}}}, api_key="k-51")
    run = bench.score(path, bank=bank, out=tmp_path / "run", cache=False).path
    stored = (run / "inputs/experiments/1.json").read_text("utf-8")
    assert ("k-51" in stored, "Bearer s3" in stored, "stays-in-code" in stored) == (False, False, True)
    assert bench.score(resume=run, cache=False).complete
