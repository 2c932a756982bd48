import os
import stat

import pytest

from potential_info.files import atomic_write


def write(path, content=b"new"):
    with atomic_write(path) as file:
        file.write(content)


def test_a_new_file_has_ordinary_permissions(tmp_path):
    write(tmp_path / ("n" * 255))
    (tmp_path / "plain").write_bytes(b"")
    assert (tmp_path / ("n" * 255)).stat().st_mode == (tmp_path / "plain").stat().st_mode


@pytest.mark.parametrize("mode", [0o600, 0o666])
def test_a_link_and_its_files_mode_survive(tmp_path, mode):
    real, link = tmp_path / "real", tmp_path / "link"
    real.write_bytes(b"old")
    real.chmod(mode)
    link.symlink_to(real)
    with atomic_write(link) as file:
        assert not stat.S_IMODE(os.fstat(file.fileno()).st_mode) & ~mode
        file.write(b"new")
    assert link.is_symlink()
    assert real.read_bytes() == b"new"
    assert stat.S_IMODE(real.stat().st_mode) == mode


def test_a_full_disk_leaves_the_old_file_and_no_draft(tmp_path, monkeypatch):
    def full(_):
        raise OSError("No space left on device")

    write(tmp_path / "out", b"old")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(OSError, match="No space"):
        write(tmp_path / "out")
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"old"]


def test_errors_name_the_path_that_was_given(tmp_path, monkeypatch):
    with pytest.raises(FileNotFoundError, match=r"out\.csv: there is no folder"):
        write(tmp_path / "absent" / "out.csv")
    with pytest.raises(IsADirectoryError):
        write(tmp_path)
    write(tmp_path / "out.csv", b"old")
    monkeypatch.setattr(os, "access", lambda path, _: path.is_dir())  # chmod does not stop the superuser
    with pytest.raises(PermissionError, match=r"out\.csv: .* read-only"):
        write(tmp_path / "out.csv")


def test_a_pipe_is_written_not_replaced(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    with open(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        write(pipe)
        assert reader.read() == b"new"
    assert pipe.is_fifo()
