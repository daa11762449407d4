"""The subcommands of `ingester`, one module each."""
