from tests.core.builtin.operator_table import PAGE, current_page


def test_the_docs_list_the_registry(judge):
    page = current_page(judge)
    assert "`convolution`" in page
    assert PAGE.read_text() == page, "run ./dev exec python -m tests.core.builtin.operator_table"
