from tests.core.builtin.operator_table import PAGE, current_page
from tests.support.product import fxsleuth


def test_the_docs_list_the_registry():
    assert PAGE.read_text() == current_page(), "run ./dev exec python -m tests.core.builtin.operator_table"


def test_the_command_lists_one_operator_a_line():
    lines = [line.split() for line in fxsleuth("converters", "operators").stdout.splitlines()]
    assert ["linalg", "aten.einsum.default"] in lines
