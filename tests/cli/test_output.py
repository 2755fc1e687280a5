from clawplane.cli.output import print_table


def test_columns_line_up_whatever_is_in_them(capsys):
    print_table(("NAME", "STATE"), [("倉庫番", "idle"), ("a\tb", "")])

    assert capsys.readouterr().out == "NAME    STATE\n倉庫番  idle\na\\tb\n"
