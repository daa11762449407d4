import pytest
import regex
from hypothesis import given
from hypothesis import strategies as st

from corpus.text.tagging.tokens import LONGEST_SENTENCE, split_sentences, split_tokens


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("Ada's dog didn’t bark.", "Ada 's dog did n’t bark ."),
        ("O'Shea (U.S.-born) paid 5,000.50, twice", "O ' Shea ( U . S . - born ) paid 5,000.50 , twice"),
        ("¿Jose\u0301 Nun\u0303ez?", "¿ Jose\u0301 Nun\u0303ez ?"),
        ("👩🏽‍🚀Ada🇪🇸🇨🇳❤️", "👩🏽‍🚀 Ada 🇪🇸 🇨🇳 ❤️"),
        ("他在IBM公司𠮷。", "他 在 IBM 公 司 𠮷 。"),
        ("\ufeffMa\xaddrid\u200b\x00is\xa0big", "Ma\xaddrid is big"),
    ],
)
def test_tokens(text, tokens):
    assert [token.text for token in split_tokens(text)] == tokens.split(" ")


@pytest.mark.parametrize(
    "sentences",
    [
        ["Dr. J. Smith left St. Louis.", ' "Why?"', " Nobody knows, e.g. me."],
        ["Vino el Sr. Ruiz.", " ¿Cuándo?"],
        ["他说：“好。”", "我们走了！", "再见"],
        ["Rain in Spain", "\r\nMadrid is wet", "\r\n\r\nand cold"],
        ["A line that is long enough to have been wrapped ends in New\r\nYork and goes on."],
        ["See example.com for 3.5 more."],
    ],
)
def test_sentences(sentences):
    text = "".join(sentences)
    assert [text[each[0].start : each[-1].end] for each in split_sentences(text)] == [*map(str.strip, sentences)]


def test_an_endless_sentence_is_cut_at_a_pause():
    assert [len(each) for each in split_sentences("word " * 150 + ", " + "word " * 300)] == [151, LONGEST_SENTENCE, 100]


@given(st.lists(st.sampled_from([*"aZ9.,!'s \n。中\u0301\u200d👩🏽", "\r\n", "n't"]) | st.characters()).map("".join))
def test_tokens_cover_all_that_is_visible_once_and_in_order(text):
    tokens = [token for sentence in split_sentences(text) for token in sentence]
    assert tokens == split_tokens(text)
    assert all(token.text and text[token.start : token.end] == token.text for token in tokens)
    invisible = regex.compile(r"[\s\p{Cc}\p{Cf}]")
    assert invisible.sub("", "".join(token.text for token in tokens)) == invisible.sub("", text)
