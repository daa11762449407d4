"""The demo: a made-up world, its dumps and item files, and the real commands run on them."""
