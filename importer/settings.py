"""Where the catalogs publish their dumps, and how URLs are checked."""

from typing import Annotated, ClassVar, Literal

from pydantic import AfterValidator, Field, NonNegativeFloat, PositiveFloat

from runtime.settings import Section

Folder = Annotated[str, Field(pattern=r"^https?://[^\s/]+\S*$"), AfterValidator(lambda url: url.rstrip("/") + "/")]
ImdbDataset = Literal["name.basics", "title.basics", "title.akas", "title.principals", "title.crew"]


class DownloadSettings(Section):
    table: ClassVar[str] = "downloads"

    imdb_url: Folder = Field("https://datasets.imdbws.com/", description="The folder of IMDb's datasets.")
    imdb_datasets: list[ImdbDataset] = Field(
        ["name.basics", "title.basics"],
        min_length=1,
        description="IMDb's datasets to download. Also: title.akas, title.principals and title.crew.",
    )
    discogs_url: Folder = Field("https://data.discogs.com/", description="Discogs' listing of its dumps.")
    musicbrainz_url: Folder = Field(
        "https://data.metabrainz.org/pub/musicbrainz/data/fullexport/",
        description="The folder of MusicBrainz's full exports, which holds the file LATEST.",
    )


class UrlCheckSettings(Section):
    table: ClassVar[str] = "check_urls"

    connections: int = Field(32, ge=1, le=256, description="The most requests at once, each to another host.")
    host_delay: NonNegativeFloat = Field(1, description="Seconds between two requests to one host.")
    timeout: PositiveFloat = Field(10, description="Seconds to wait for a host to connect or to answer.")
