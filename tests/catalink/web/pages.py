"""Reading and answering cards without a browser."""

from bs4 import BeautifulSoup

DOUBTFUL, AUDIT, UNSURE = (f"/review/imdb/person/{queue}" for queue in ("doubtful", "audit", "unsure"))


def parsed(html):
    return BeautifulSoup(html, "lxml")


def asked(html):
    card = parsed(html).select_one(".card")
    return card and (card["data-left"], card.select_one("[data-right]")["data-right"])


def judge(client, pair, verdict, path=DOUBTFUL, code=200, **options):
    reply = client.post(path, json={"left": pair[0], "right": pair[1], "verdict": verdict}, **options)
    assert reply.status_code == code, reply.text
    return reply.json
