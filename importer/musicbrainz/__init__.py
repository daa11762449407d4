"""MusicBrainz' dumps."""
