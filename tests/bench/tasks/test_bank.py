import pytest

from assay import bench


@pytest.mark.parametrize(("category", "min_task_count"), [("A", 30), ("B", 40)])
def test_bundled_bank_meets_size_and_difficulty_minimums(category, min_task_count):
    difficulties = [task.difficulty for task in bench.load_bank(category=category).values()]
    assert difficulties.count("hard") * 3 >= len(difficulties) >= min_task_count
