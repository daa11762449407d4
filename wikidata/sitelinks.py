"""A sitelink's address, which the dump leaves out."""

import re
from functools import cache

_SITE = re.compile(r"([a-z][a-z_]*?)(wiki|wiktionary|wiki(?:books|news|quote|source|versity|voyage))")
_OWN_HOSTS = {
    "mediawikiwiki": "www.mediawiki.org",
    "sourceswiki": "wikisource.org",
    "wikidatawiki": "www.wikidata.org",
    "wikifunctionswiki": "www.wikifunctions.org",
    "be_x_oldwiki": "be-tarask.wikipedia.org",
} | {
    f"{name}wiki": f"{name}.wikimedia.org"
    for name in ("commons", "foundation", "incubator", "meta", "outreach", "species", "wikimania")
}
# Letters of any script stay as they are, as in item files.
_ESCAPES = str.maketrans({" ": "_", "%": "%25", "?": "%3F", "#": "%23", '"': "%22"})


def sitelink_url(site: str, title: str) -> str | None:
    host = _host(site)
    return host and f"https://{host}/wiki/{title.translate(_ESCAPES)}"


@cache
def _host(site: str) -> str | None:
    if site in _OWN_HOSTS:
        return _OWN_HOSTS[site]
    match = _SITE.fullmatch(site)
    return match and f"{match[1].replace('_', '-')}.{'wikipedia' if match[2] == 'wiki' else match[2]}.org"
