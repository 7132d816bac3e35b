import json
from pathlib import Path

COMPANY = Path(__file__).parents[2] / "examples" / "company.md"
QUESTION = "Where does the CEO of Tessel Freight live?"


def test_a_correction_changes_checks_and_answers_until_it_is_undone(cli, tmp_path):
    kb, claim = tmp_path / "kb", "Tomas Reyl is the CEO of Tessel Freight."
    assert cli("kb", "add", kb, COMPANY).returncode == 0
    assert (
        f"{COMPANY}, line 8"
        in json.loads(cli("check", claim, "--kb", kb, "--json").stdout)["claims"][0]["citations"][0]["source"]
    )
    assert "dry run" in cli("kb", "edit", kb, "The CEO of Tessel Freight is Jun Watanabe.", "--dry-run").stdout
    assert "Answer: Utrecht" in cli("ask", QUESTION, "--kb", kb).stdout

    edited = cli("kb", "edit", kb, "The CEO of Tessel Freight is Jun Watanabe.")

    assert "superseded" in edited.stdout
    assert "Tomas Reyl" in edited.stdout
    assert cli("check", claim, "--kb", kb).returncode == 1
    answer = json.loads(cli("ask", QUESTION, "--kb", kb, "--json").stdout)
    assert (answer["answer"], [hop["origin"] for hop in answer["hops"]]) == ("Leiden", ["edit", "base"])
    assert cli("kb", "undo", kb).returncode == cli("check", claim, "--kb", kb).returncode == 0
    assert [change["action"] for change in json.loads(cli("kb", "history", kb, "--json").stdout)["changes"]] == [
        "undo",
        "edit",
        "add",
    ]


def test_an_empty_file_is_not_called_known(cli, tmp_path, caplog):
    (tmp_path / "empty.txt").touch()
    result = cli("kb", "add", tmp_path / "kb", tmp_path / "empty.txt")
    assert "holds no sentences" in caplog.text
    assert result.stdout == "Nothing changed: there was no sentence that the knowledge base lacks.\n"


def test_no_answer_is_status_1_and_names_the_hop(cli, tmp_path):
    cli("kb", "add", tmp_path, "--text", "The CEO of Tessel Freight is Tomas Reyl.")
    result = cli("ask", QUESTION, "--kb", tmp_path, "--json")
    answer = json.loads(result.stdout)
    assert (result.returncode, answer["answer"], answer["missing"]) == (1, None, "Where does Tomas Reyl live?")


def test_an_edit_says_when_it_only_adds_and_lists_several_candidates(cli, tmp_path):
    (tmp_path / "empty.txt").touch()
    cli("kb", "add", tmp_path, tmp_path / "empty.txt")
    assert "new fact" in cli("kb", "edit", tmp_path, "Ana works on Apollo.").stdout
    cli("kb", "add", tmp_path, "--text", "Ana works on Gemini.")
    result = cli("kb", "edit", tmp_path, "Ana works on Mercury.")
    assert result.returncode == 2
    assert "1: 'Ana works on Apollo.'" in result.stderr
    assert cli("kb", "retract", tmp_path, 1, 2).returncode == 0
    assert (cli("kb", "export", tmp_path).stdout, cli("kb", "search", tmp_path, "Ana").stdout) == (
        "",
        "No fact matches.\n",
    )


def test_a_conflict_is_printed_when_it_comes_in_and_is_status_1_until_it_is_resolved(cli, tmp_path):
    cli("kb", "add", tmp_path, "--text", "The fare is 3 euros.")
    lines = "! fact 2: The fare is 4 euros.\n  may contradict 1: The fare is 3 euros.\n"
    assert lines in cli("kb", "add", tmp_path, "--text", "The fare is 4 euros.").stdout
    listed = cli("kb", "conflicts", tmp_path)
    assert (listed.returncode, lines in listed.stdout) == (1, True)
    cli("kb", "retract", tmp_path, 1)
    assert cli("kb", "conflicts", tmp_path).returncode == 0
    assert "Not compared" in cli("kb", "add", tmp_path, "--text", "The fare is 5 euros.", "--no-conflicts").stdout


def test_text_stays_text_in_the_terminal(cli, tmp_path):
    cli("kb", "add", tmp_path, "--text", "The [bold]tag[/bold] is \x1b[2Jsafe.")
    for command in (["search", tmp_path, "tag"], ["history", tmp_path]):
        assert "[bold]tag[/bold] is \\x1b[2Jsafe" in cli("kb", *command).stdout


def test_a_mistyped_name_makes_no_base(cli, tmp_path):
    kb = tmp_path / "typo"
    for command in (
        ["kb", "search", kb, "x"],
        ["ask", "Who?", "--kb", kb],
        ["check", "x", "--kb", kb],
        ["kb", "add", kb, "none.md"],
    ):
        assert cli(*command).returncode == 2
    assert not kb.exists()


def test_a_bad_choice_of_index_changes_nothing(cli, tmp_path):
    cli("kb", "add", tmp_path, "--text", "The bus is red.")
    for choice in ("opensearch", "ana:sesame@localhost:9200", "ftp://ana:sesame@localhost", "http://localhost?sesame"):
        result = cli("kb", "index", tmp_path, choice)
        assert (result.returncode, "sesame" in result.stderr) == (2, False)
    assert cli("kb", "index", tmp_path).stdout == "embedded\n"


def test_adding_a_folder_again_prints_what_changed_and_a_dry_run_changes_nothing(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("docs").mkdir()
    for name in ("bus", "tram"):
        Path(f"docs/{name}.md").write_text(f"The {name} is red.")
    assert "dry run: 2 in, 0 out" in cli("kb", "add", "kb", "docs", "--dry-run").stdout
    assert not Path("kb").exists()
    cli("kb", "add", "kb", "docs")
    Path("docs/bus.md").rename("docs/coach.md")
    Path("docs/tram.md").unlink()
    assert cli("kb", "sources", "kb").stdout.splitlines()[1].split() == ["docs/bus.md", "missing", "1"]
    assert cli("kb", "add", "kb", "docs").stdout.splitlines() == [
        "removed docs/tram.md",
        "renamed docs/coach.md (was docs/bus.md)",
        "- removed 2: The tram is red. (docs/tram.md, line 1)",
        "Change 2 (add): 0 in, 1 out.",
    ]


def test_an_edit_to_a_mistyped_folder_is_an_error_and_creates_nothing(cli, tmp_path):
    result = cli("kb", "edit", tmp_path / "bk", "The fare is 4 euros.")
    assert (result.returncode, (tmp_path / "bk").exists()) == (2, False)
    assert "There is no knowledge base in" in result.stderr


def test_a_heading_that_is_a_question_gets_no_colon(cli, tmp_path):
    (tmp_path / "faq.md").write_text("## Lost your key?\n\nA new one costs 5 euros.\n")
    result = cli("kb", "add", tmp_path / "kb", tmp_path / "faq.md", "--no-conflicts")
    assert "added 2: Lost your key? A new one costs 5 euros." in result.stdout
