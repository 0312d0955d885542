import pytest

from recordings.errors import DownwindError
from scenarios.aircraft import load_profile, profile_for
from scenarios.files import available
from scenarios.scenario import load_scenario

VALID = 'title = "Mine"\ntask = "circuit"\n'


def test_every_built_in_file_loads():
    assert all(load_scenario(name).briefing for name in available("lessons"))
    assert all(load_profile(name).known_as for name in available("profiles"))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (VALID + "levl = 2", "line 3: there is no setting 'levl'. Did you mean 'level'?"),
        (VALID + "[circuit]\n# heigt_ft = 1\nheigt_ft = 800", "line 5: .*'circuit.heigt_ft'. Did you mean 'height_ft'"),
        ('titel = "Mine"\ntask = "ils"', "line 1: there is no setting 'titel'. Did you mean 'title'.$"),
        (VALID + "level = 7", "line 3: level can't be '7': it should be less than or equal to 4"),
        (VALID + '[circuit]\ndirection = "up"', "line 4: circuit.direction can't be 'up': it should be 'left' or"),
        (VALID + "[ils]\ndistance_nm = 5", r"\[ils\] has no effect"),
        (VALID + "level = 1,5", "not valid TOML.*line 3"),
        (VALID + "level = 1\nLevel = 2", "'level' is set twice"),
        ('title = "Mine"', "'task' is missing"),
        ("# nothing\n", "is empty"),
        ("a = " + "[" * 5000, "not valid TOML"),
    ],
)
def test_a_mistake_is_named_with_its_place(tmp_path, text, message):
    (tmp_path / "mine.toml").write_text(text)
    with pytest.raises(DownwindError, match=rf"mine\.toml.*{message}"):
        load_scenario(str(tmp_path / "mine.toml"))


def test_letter_case_and_a_byte_order_mark_do_not_matter(tmp_path):
    text = 'Title = "Mine"\r\nTASK = "Circuit"\r\nairport = "kbed"\r\nrunway = 11\r\n[Circuit]\r\nheight-ft = 800'
    (tmp_path / "mine.toml").write_bytes(text.encode("utf-8-sig"))
    scenario = load_scenario(str(tmp_path / "mine.toml"))
    assert (scenario.task, scenario.airport, scenario.runway, scenario.circuit.height_ft) == (
        "circuit",
        "KBED",
        "11",
        800,
    )


def test_a_misspelt_name_gets_a_suggestion():
    with pytest.raises(DownwindError, match="Did you mean 'circuit'"):
        load_scenario("circut")


def test_a_users_own_profile_comes_before_ours(home):
    (home / "profiles").mkdir(parents=True)
    (home / "profiles/ours.toml").write_text(available("profiles")["c172"].read_text().replace("= 65", "= 61"))
    assert profile_for("CESSNA 172S").speeds.approach_kt == 61
    assert load_profile("tex2").name == "T-6 Texan II"
    assert profile_for("Cessna 172RG") is None
