"""Finding each item's few likely records among millions."""
