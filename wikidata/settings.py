"""Where Wikidata is, and how hard it may be asked."""

from typing import Annotated, ClassVar

from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveInt

from runtime.settings import Section

Endpoint = Annotated[str, Field(pattern=r"^https?://[^\s/]+\S*$")]


class WikidataSettings(Section):
    table: ClassVar[str] = "wikidata"

    api_url: Endpoint = Field("https://www.wikidata.org/w/api.php", description="The Action API.")
    sparql_url: Endpoint = Field(
        "https://query.wikidata.org/sparql", description="The query service: Blazegraph or QLever."
    )
    ids_per_request: int = Field(50, ge=1, le=50, description="Entities asked for at once.")
    requests_per_minute: PositiveInt = Field(
        190, description="The most API requests of a command in any minute. Wikimedia allows 200."
    )
    read_maxlag: NonNegativeInt = Field(
        30, description="Reading pauses while Wikidata's servers lag by more than this many seconds."
    )
    lag_patience: NonNegativeFloat = Field(
        3600, description="Seconds that one read waits for the lag to pass before it fails."
    )
    keep_days: NonNegativeFloat = Field(
        30, description="How long the subclass hierarchy and the labels of names and places are reused."
    )
    resume_hours: NonNegativeFloat = Field(
        12, description="How long the query results of an interrupted fetch are reused."
    )
