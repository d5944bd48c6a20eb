import pytest

import lutsmith as ls


@pytest.fixture
def assemble(tmp_path):
    def function(*lines, **options):
        (tmp_path / "program.s8").write_bytes("\n".join(lines).encode())
        return ls.compile(tmp_path / "program.s8", **options)

    return function
