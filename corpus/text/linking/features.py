"""What the ranker sees of each pair of a mention and a candidate."""

from dataclasses import dataclass

import numpy as np

from corpus.text.linking.context import Context
from corpus.text.linking.counts import Candidates
from records import lists
from records.lists import Array
from store.anchors import Naming, Trait

# These also count as a share of the best among the mention's candidates.
_COMPARED = (
    "incoming",
    "languages",
    "own_words",
    "best_source_words",
    "mean_source_words",
    "best_cocitation",
    "mean_cocitation",
    "named_otherwise",
    "rarest_added_word",
    "commonness",
)
# More of these never speaks against a candidate. Telling the trees so is worth much when the links are few.
RISING = {
    *(f"{name}_share" for name in _COMPARED),
    *("prior", "links", "is_title", "is_redirect", "own_words", "best_source_words", "mean_source_words"),
    *("best_cocitation", "mean_cocitation", "linked_by_entities", "links_to_entities"),
    *("named_otherwise", "rarest_added_word"),
}
FALLING = {"farthest_added_word"}


@dataclass(frozen=True)
class Pairs:
    """`sizes` says how many rows of `features` each mention has."""

    sizes: Array
    pages: Array
    features: dict[str, Array]

    def matrix(self) -> Array:
        return np.column_stack(list(self.features.values()))


def pairs_of(context: Context, names: Array, starts: Array, ends: Array, candidates: Candidates) -> Pairs:
    """Every mention has a candidate."""
    counts, dictionary = context.counts, context.counts.dictionary
    owners, pages, sizes = candidates.owners, candidates.pages, candidates.sizes
    firsts = context.tokens.ends.searchsorted(starts, "right")[owners]
    lasts = np.maximum(context.tokens.starts.searchsorted(ends)[owners] - 1, firsts)
    distinct, page_of = np.unique(pages, return_inverse=True)
    links = counts.links(names)[owners]
    features = {
        "prior": counts.priors(names, candidates),
        "links": candidates.links,
        "name_links": links,
        "candidates": sizes[owners],
        "place": lists.ranks_of(sizes),
        "link_probability": counts.link_probability(names, np.zeros(len(names)))[owners],
        **{f"is_{naming.name}".lower(): (candidates.namings & naming) > 0 for naming in Naming},
        "is_in_dump": (dictionary["traits"][pages] & Trait.IN_DUMP) > 0,
        "incoming": counts.incoming(pages),
        "languages": dictionary["languages"][pages],
        "lower_case": counts.lower_case_share(pages),
        "type": dictionary["types"][pages],
        "named_otherwise": context.named_otherwise(pages, names[owners]),
        **{name: values[page_of] for name, values in context.of_pages(distinct).items()},
        **context.of_titles(pages, firsts, lasts),
    }
    features["commonness"] = (candidates.links + 0.5) / (features["incoming"] + 1)
    for name in _COMPARED:
        values = np.nan_to_num(features[name].astype(float))
        features[f"{name}_share"] = (values + 1e-6) / (lists.reduce_rows(np.maximum, values, sizes, 0)[owners] + 1e-6)
    return Pairs(sizes, pages, {name: values.astype(np.float32) for name, values in features.items()})
