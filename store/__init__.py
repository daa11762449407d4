"""Every stored format: ORM models, migrations, bulk reads and writes."""
