"""`linker report`: a study as one HTML page that needs no other file."""
