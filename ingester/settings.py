"""The bot's account and limits."""

from typing import Annotated, ClassVar

from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt, SecretStr

from runtime.settings import Section

EntityId = Annotated[str, Field(pattern=r"^[PQ][1-9][0-9]*$")]


class BotSettings(Section):
    table: ClassVar[str] = "bot"

    user: str | None = Field(None, description="The login name of a bot password, like `MyBot@catalink`.")
    password: SecretStr | None = Field(None, description="The bot password.")
    token: SecretStr | None = Field(
        None, description="An owner-only OAuth 2 access token, used in place of `user` and `password`."
    )
    flagged: bool = Field(
        True, description="Edit only while the account has the bot flag. Turn it off for a trial without one."
    )
    edits_per_run: PositiveInt = Field(250, description="The most edits in a run, unless `--limit` is given.")
    edits_per_minute: PositiveFloat = Field(
        30, description="The pace of editing. Wikidata allows 90 a minute, and 8 for a new account."
    )
    maxlag: NonNegativeInt = Field(
        5, description="Editing pauses while Wikidata's servers lag by more than this many seconds."
    )
    patience: NonNegativeFloat = Field(
        7200, description="Seconds that one edit waits for lag or throttling to pass before the run fails."
    )
    max_dump_age_days: PositiveFloat = Field(
        45, le=36_500, description="Links and plans made from an older dump are refused."
    )
    sandbox_item: str = Field("Q4115189", pattern=r"^Q[1-9][0-9]*$", description="The item that `--sandbox` edits.")
    sandbox_ids: dict[EntityId, EntityId] = Field(
        {}, description="Under `--sandbox`, a test wiki's ids for Wikidata's, like `{ P345 = \"P95\" }`."
    )
