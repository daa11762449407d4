"""What a user can choose about training."""

from dataclasses import dataclass

# Each character of a Chinese word passes through the encoder, so fewer layers give the same speed by the word.
LAYERS, CHINESE_LAYERS = 8, 6

_CHINESE = ("zh", "yue", "wuu", "gan")


def is_chinese(language: str) -> bool:
    return language.partition("-")[0] in _CHINESE


@dataclass(frozen=True)
class Settings:
    embeddings: str = "google-bert/bert-base-multilingual-cased"  # or a folder, a GloVe file, or "none"
    layers: int | None = None
    epochs: int = 30
    patience: int = 3  # epochs without a better score, after which training stops
    ignored_types: tuple[str, ...] = ()
    seed: int = 0

    def layers_for(self, language: str) -> int:
        return self.layers or (CHINESE_LAYERS if is_chinese(language) else LAYERS)
