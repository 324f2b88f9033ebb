import pytest

from gamenoise import GameNoiseError
from gamenoise.outputs import LEDGER, remove, require_writable, write, writing


def test_our_own_file_is_replaced(tmp_path):
    path = tmp_path / "new" / "Défection.txt"
    write(path, "first")
    write(path, b"second")
    assert path.read_text() == "second"
    assert {p.name for p in path.parent.iterdir()} == {path.name, LEDGER}


@pytest.mark.parametrize("ours_at_first", [False, True])
def test_a_file_written_or_edited_by_the_user_is_kept(tmp_path, ours_at_first):
    path = tmp_path / "report.tex"
    if ours_at_first:
        write(path, "ours")
    path.write_text("a week of work")
    with pytest.raises(GameNoiseError, match="did not write it"):
        write(path, "new")
    remove(path)
    assert path.read_text() == "a week of work"


def test_a_copy_under_another_name_belongs_to_the_user(tmp_path):
    (tmp_path / "copy").write_bytes(write(tmp_path / "original", "text").read_bytes())
    with pytest.raises(GameNoiseError, match="did not write it"):
        require_writable(tmp_path / "copy")


def test_a_failure_leaves_the_old_file_and_no_draft(tmp_path):
    path = write(tmp_path / "data.csv", "old")

    def fail_halfway():
        with writing(path) as draft:
            draft.write_text("half")
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        fail_halfway()
    assert path.read_text() == "old"
    assert {p.name for p in tmp_path.iterdir()} == {path.name, LEDGER}


def test_a_file_in_the_place_of_the_folder_gets_a_message(tmp_path):
    (tmp_path / "out").write_text("")
    with pytest.raises(GameNoiseError, match="cannot be written"):
        write(tmp_path / "out" / "report.tex", "text")
