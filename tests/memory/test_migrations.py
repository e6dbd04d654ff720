import pytest
from alembic.autogenerate import compare_metadata
from alembic.runtime.migration import MigrationContext

from memory.tables import metadata


@pytest.mark.slow
def test_migrations_match_the_tables(any_database):
    with any_database.engine.connect() as sql:
        assert compare_metadata(MigrationContext.configure(sql), metadata) == []
