import pytest


@pytest.fixture
def proof(tmp_path):
    return tmp_path / "proof.pbp"


@pytest.fixture
def saved(tmp_path):
    def save(text, name="input.opb"):
        (tmp_path / name).write_bytes(text.encode())
        return tmp_path / name

    return save
