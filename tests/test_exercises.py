import pytest

from qorc_helpers.exercises import CORRECT, EXERCISES, check, feedback, verify


@pytest.mark.parametrize("name", EXERCISES)
def test_accepts_the_solution_and_names_each_mistake(name):
    exercise = EXERCISES[name]
    assert feedback(name, exercise.solution) == CORRECT
    assert len(exercise.mistakes) >= 2
    for hint, mistake in exercise.mistakes.items():
        assert feedback(name, mistake) == f"Not yet. {hint}"
    assert feedback(name, lambda *_: None).startswith("Not done")
    assert "but yours" in feedback(name, lambda *_: "banana")
    assert "shape" in feedback(name, lambda *_: [[0] * 17] * 13)


def test_check_never_raises_but_verify_does(capsys):
    def skill(mse, simple_mse):
        return 1 / 0

    check(skill)
    assert "ZeroDivisionError" in capsys.readouterr().out
    with pytest.raises(AssertionError):
        verify("skill", skill)


def test_an_attempt_cannot_spoil_the_example():
    def in_place(train, test):
        test -= train.mean(0)
        return test / train.std(0)

    assert feedback("z_scores", in_place) == feedback("z_scores", in_place) == CORRECT
