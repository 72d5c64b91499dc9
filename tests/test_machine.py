"""What the evaluator remembers."""

from webmcp_lint.evaluate import Evaluator
from webmcp_lint.source.project import Project
from webmcp_lint.source.store import Store


def machine_in(folder):
    return Evaluator(Project([str(folder)], Store(), lambda _: False))


def test_a_result_that_leaned_on_open_work_is_worked_out_again(tmp_path):
    machine, memo = machine_in(tmp_path), {}

    def reached(name):
        other = {"a": "b", "b": "a"}[name]
        return machine.once(memo, name, lambda: {name} | reached(other), set())

    assert reached("a") == {"a", "b"}
    assert reached("b") == {"a", "b"}


def test_a_rough_result_serves_only_rough_questions(tmp_path):
    machine, memo = machine_in(tmp_path), {}

    def rough():
        machine.cut_short()
        return "rough"

    with machine.roughly():
        assert machine.once(memo, "key", rough, "") == "rough"
        assert machine.once(memo, "key", lambda: "again", "") == "rough"
    assert machine.once(memo, "key", lambda: "thorough", "") == "thorough"
