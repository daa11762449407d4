"""The whole pipeline for one catalog, as cron runs it."""
