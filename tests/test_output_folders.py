import pytest

from mirex_sim.errors import MirexError
from mirex_sim.formats.output_folders import check_output_folder


def test_a_new_or_empty_folder_passes_and_nothing_is_made(tmp_path):
    check_output_folder(tmp_path)
    check_output_folder(tmp_path / "new" / "deeper")
    assert not list(tmp_path.iterdir())


def test_a_folder_with_files_passes_only_if_it_is_recognised(tmp_path):
    (tmp_path / "mark").touch()
    check_output_folder(tmp_path, lambda folder: (folder / "mark").exists())
    with pytest.raises(MirexError, match="neither empty nor an earlier output"):
        check_output_folder(tmp_path, lambda folder: (folder / "other").exists())
    with pytest.raises(MirexError, match="is not empty"):
        check_output_folder(tmp_path)


@pytest.mark.parametrize("name", ["file", "file/below", "dangling"])
def test_what_is_no_folder_is_refused(tmp_path, name):
    (tmp_path / "file").touch()
    (tmp_path / "dangling").symlink_to("nothing")
    with pytest.raises(MirexError, match="is not a folder"):
        check_output_folder(tmp_path / name, lambda _: True)
