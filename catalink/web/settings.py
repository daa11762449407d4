"""The settings under `[serve]`."""

from typing import ClassVar

from pydantic import Field, SecretStr

from runtime.settings import Section


class ServeSettings(Section):
    table: ClassVar[str] = "serve"

    token: SecretStr | None = Field(
        None, min_length=16, description="The password of `catalink serve`. Any address but loopback needs one."
    )
