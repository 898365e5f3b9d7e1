import pytest

from nuntius.content.recipient_lists import RecipientList
from nuntius.content.sheets import read_file


def values_with(amount):
    rows = read_file(f"phone,pupil,amount\n0244123456,Ama,{amount}\n".encode())
    listed = RecipientList(rows, ["pupil", "amount"], None)
    return listed.values_of(listed.rows[0])


@pytest.mark.parametrize("cell", ["", "#N/A", "#REF!", "#DIV/0!", "#NAME?", "########"])
def test_a_cell_that_is_empty_or_whose_formula_failed_gives_no_value(cell):
    assert values_with(cell) == {"pupil": "Ama"}


@pytest.mark.parametrize("cell", ["0", "#12", "N/A", "*170#"])
def test_any_other_cell_is_taken_as_typed(cell):
    assert values_with(cell) == {"pupil": "Ama", "amount": cell}
