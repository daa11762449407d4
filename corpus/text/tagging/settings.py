"""What a user can choose about training."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Settings:
    embeddings: str = "google-bert/bert-base-multilingual-cased"  # or a folder, a GloVe file, or "none"
    layers: int = 8
    epochs: int = 30
    patience: int = 3  # epochs without a better score, after which training stops
    ignored_types: tuple[str, ...] = ()
    seed: int = 0
