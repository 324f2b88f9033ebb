import pytest


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    """Writes text or bytes to a file with the given suffix, and returns its path."""
    folder = tmp_path_factory.mktemp("files")

    def save(content, suffix=".csv"):
        path = folder / f"file{suffix}"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save
