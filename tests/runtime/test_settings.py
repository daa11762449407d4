import pytest

from runtime.errors import CatalinkError
from runtime.http import HttpSettings
from runtime.settings import TABLES, General, Section, settings_file
from scripts.write_reference import sections


@pytest.fixture
def save(home):
    home.mkdir()
    return lambda text: settings_file().write_text(text, encoding="utf-8")


def test_the_environment_wins_over_the_file_and_that_over_the_default(save, monkeypatch):
    save('\ufeffcontact = "me"\r\n[http]\r\nattempts = 2\r\ntimeout = 5\r\n')
    monkeypatch.setenv("CATALINK_HTTP_ATTEMPTS", "3")
    monkeypatch.setenv("CATALINK_HTTP_TIMEOUT", "")
    http = HttpSettings.load()
    assert (http.attempts, http.timeout, http.first_wait, General.load().contact) == (3, 5, 2, "me")


def test_variables_of_other_programs_are_not_settings(monkeypatch):
    monkeypatch.setenv("DB", "mysql://other")
    assert General.load().db is None


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[http]\natempts = 2", "atempts .* no such setting"),
        ('[http]\nattempts = "hunter2"', "CATALINK_HTTP_ATTEMPTS"),
        ("[http\n", "cannot read .*catalink.toml"),
        ("[htpp]\nattempts = 2", r"no table \[htpp\]; is http meant"),
        ("[Bot]\nedits_per_run = 2", "is bot meant"),
        ("[http]\n_cli_parse_args = true", "no such setting"),
        ("a = " + "[" * 5000, "cannot read"),
        ("#" * 2_000_000, "over the limit"),
        ("http = 2", r"\[http\]"),
        ("[[http]]\nattempts = 2", r"\[http\]"),
    ],
    ids=lambda text: text[:30],
)
def test_a_bad_setting_is_named_without_its_value(save, text, cause):
    save(text)
    with pytest.raises(CatalinkError, match=cause) as caught:
        HttpSettings.load()
    assert "hunter2" not in str(caught.value)


def test_a_variable_that_is_no_json_is_named_without_its_value(monkeypatch):
    class Listed(Section):
        names: tuple[str, ...] = ()

    monkeypatch.setenv("CATALINK_NAMES", "hunter2, other")
    with pytest.raises(CatalinkError, match=r"names.*JSON") as caught:
        Listed.load()
    assert "hunter2" not in str(caught.value)


def test_a_mistyped_variable_is_refused_and_a_strangers_is_not(monkeypatch):
    monkeypatch.setenv("CATALINK_HTTP_PORT_80_TCP", "x")
    assert HttpSettings.load().attempts == 6
    monkeypatch.setenv("CATALINK_HTTP_ATEMPTS", "1")
    with pytest.raises(CatalinkError, match="is CATALINK_HTTP_ATTEMPTS meant"):
        HttpSettings.load()


def test_every_table_of_settings_is_listed():
    assert {each.table for each in sections()} <= {"", *TABLES}
