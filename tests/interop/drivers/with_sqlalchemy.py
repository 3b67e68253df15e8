"""SQLAlchemy over psycopg 2: reflection, DDL and the ORM."""

import importlib
from typing import Any

from ..transcript import expect, run_checks

# Debian's stubs describe an older version.
sa: Any = importlib.import_module("sqlalchemy")
orm: Any = importlib.import_module("sqlalchemy.orm")
postgresql: Any = importlib.import_module("sqlalchemy.dialects.postgresql")


def listings(connection: Any) -> None:
    inspector = sa.inspect(connection)
    print(inspector.default_schema_name, "reports" in inspector.get_schema_names())
    print(sorted(inspector.get_table_names()), sorted(inspector.get_view_names()))
    print(inspector.get_view_names("reports"), inspector.get_foreign_table_names())
    print(inspector.get_sequence_names(), inspector.get_enums())
    print(inspector.has_table("accounts"), inspector.has_table("missing"))
    expect("GROUP BY" in inspector.get_view_definition("spending"), True)


def columns(connection: Any) -> None:
    for relation in "accounts", "payments", "spending", "tiers", "samples":
        print(*sa.inspect(connection).get_columns(relation), sep="\n")


def constraints(connection: Any) -> None:
    inspector = sa.inspect(connection)
    print(inspector.get_pk_constraint("accounts"))
    print(inspector.get_unique_constraints("accounts"))
    print(inspector.get_indexes("accounts"), inspector.get_foreign_keys("accounts"))
    print([check["name"] for check in inspector.get_check_constraints("accounts")])
    print(inspector.get_table_comment("accounts"))


def a_reflected_view(connection: Any) -> None:
    reports = sa.MetaData(schema="reports")
    view = sa.Table("Big Spenders", reports, autoload_with=connection)
    query = sa.select(view).where(view.c.total > 5).order_by(view.c.account).limit(5)
    print(connection.execution_options(stream_results=True).execute(query).all())


def the_orm(connection: Any) -> None:
    base: Any = orm.declarative_base()

    class Note(base):  # type: ignore[misc]
        __tablename__ = "notes"
        id = sa.Column(sa.Integer, primary_key=True, autoincrement=False)
        title = sa.Column(sa.String(20), index=True, comment="Shown in lists")
        stars = sa.Column(sa.Integer, server_default="3")
        tags = sa.Column(postgresql.ARRAY(sa.Text))
        body = sa.Column(postgresql.JSONB)

    with connection.begin():
        base.metadata.create_all(connection)
    with orm.Session(connection.engine) as session:
        session.add_all(Note(id=n, tags=["a"], body={"n": n}) for n in range(5))
        session.commit()
        session.get(Note, 1).title = "changed"
        session.delete(session.get(Note, 2))
        insert = postgresql.insert(Note).values(id=3)
        session.execute(insert.on_conflict_do_update("notes_pkey", set_={"stars": 5}))
        session.commit()
        notes = session.query(Note).filter(Note.body["n"].as_integer() > 0)
        print([(n.id, n.title, n.stars, n.tags) for n in notes.order_by(Note.id)])
    base.metadata.drop_all(connection)


def time_grains_as_in_superset(connection: Any) -> None:
    query = """
        SELECT DATE_TRUNC('hour', paid)
                 + INTERVAL '5 minutes' * FLOOR(EXTRACT(MINUTE FROM paid) / 5) AS grain,
               (timestamp 'epoch' + account * interval '1 second'), sum(amount)
        FROM payments
        WHERE paid >= TO_TIMESTAMP('2024-03-01 00:00:00.0', 'YYYY-MM-DD HH24:MI:SS.US')
          AND paid < TO_DATE('2024-04-01', 'YYYY-MM-DD')
        GROUP BY 1, 2 ORDER BY 1"""
    print(connection.exec_driver_sql(query).all())


if __name__ == "__main__":
    run_checks(
        sa.create_engine("postgresql://", pool_pre_ping=True).connect,
        listings,
        columns,
        constraints,
        a_reflected_view,
        the_orm,
        time_grains_as_in_superset,
    )
