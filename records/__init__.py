"""The one record schema, the cleaning of its fields, and what each catalog and entity is."""
