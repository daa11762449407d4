"""The subcommands of `linker`, one module each."""
