from inspector.gui.table import Column, Table


def test_a_column_widens_for_a_number_and_never_for_text(user, qtbot):
    table = Table("Sizes", [Column("Name", 40), Column("Change", 40, True), Column("Remark", 40, True)])
    qtbot.addWidget(table)
    table.set_rows(1, lambda row: ["a long name", "−10,000,000", "no number, " * 9])
    table.show()
    needed = table.fontMetrics().horizontalAdvance("−10,000,000") + 14
    qtbot.waitUntil(lambda: table.columnWidth(1) >= needed)
    assert (table.columnWidth(0), table.columnWidth(2)) == (40, 40)
