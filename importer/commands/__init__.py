"""The subcommands of `importer`, one module each."""
