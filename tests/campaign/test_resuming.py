"""What a second call runs again, and what it leaves alone."""

import shutil
import signal
import subprocess

import psutil
import pytest

from mirex_sim.errors import MirexError
from mirex_sim.jobs.campaign import folder, run_campaign
from tests.support import COMMAND, wait_until

pytestmark = pytest.mark.usefixtures("no_site")


def test_only_what_is_new_or_changed_runs(lab):
    lab.enter("good", "crash")
    assert lab.started() == ["good", "crash"]
    assert lab.started() == []
    assert lab.started(retry=True) == ["crash"]
    lab.enter("poor", team="New")
    lab.settings["submissions"]["good"]["abstract"] = "Only words."
    assert lab.started() == ["poor"]
    lab.settings["submissions"]["poor"]["command"].append("also.txt")
    assert lab.started() == ["poor"]
    lab.settings["timeout"] = 500
    assert lab.started() == ["crash"]
    lab.settings["output"] = "0.01 kB"
    assert lab.run()["good"].status == "failed"


def test_programs_files_lists_and_audio_count(lab):
    (lab.home / "models").mkdir()
    lab.enter("good", watch="models")
    lab.run()
    program, listed = lab.home / "entrant.py", lab.home / "list.txt"
    program.touch()
    assert lab.started() == []
    for change in (
        lambda: program.write_text(program.read_text() + "\n"),
        lambda: (lab.home / "models/weights").write_text("1"),
        lambda: listed.write_text(listed.read_text().partition("\n")[2]),
        lambda: shutil.copy(lab.tracks[3], lab.tracks[4]),
        lambda: lab.settings.update(mirex_audio=True),
        lambda: (lab.site / "collections/small/good/matrix.txt").write_text("cut"),
        lambda: (lab.site / "collections/small/good/record.json").write_text("{"),
    ):
        change()
        assert lab.started() == ["good"]
    assert lab.started() == []


def test_a_program_edited_while_it_runs_is_run_again(lab):
    program = lab.home / "entrant.py"
    edit = "text = open(__file__).read(); open(__file__, 'w').write(text.partition('\\n')[2])\n"
    program.write_text(edit + program.read_text())
    lab.enter("good")
    assert [lab.started(), lab.started(), lab.started()] == [["good"], ["good"], []]


def test_new_labels_only_score_again(lab):
    lab.enter("good")
    assert lab.run()["good"].scores.genres == ["jazz", "rock", "soul"]
    labels = lab.home / "labels.tsv"
    labels.write_text(labels.read_text().replace("\tsoul\t", "\tjazz\t"))
    assert lab.started() == []
    assert lab.run()["good"].scores.genres == ["jazz", "rock"]


def test_a_withdrawn_submission_is_named_and_kept(lab, caplog):
    lab.enter("good", "poor")
    lab.run()
    del lab.settings["submissions"]["poor"]
    assert list(lab.run()) == ["good"]
    assert "small/poor is no longer in the campaign" in caplog.text
    lab.enter("poor")
    assert lab.started() == []


def test_an_interrupted_campaign_leaves_nothing_running_and_resumes(lab, tmp_path):
    lab.enter("good", "hang")
    (scratch := tmp_path / "scratch").mkdir()
    command = [*COMMAND, "campaign", lab.save(), "--out", lab.site, "--scratch", scratch]
    counter = lab.home / "started.txt"
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as campaign:
        wait_until(lambda: counter.exists() and "hang" in counter.read_text())
        family = psutil.Process(campaign.pid).children(recursive=True)
        with pytest.raises(MirexError, match="another campaign is running"):
            lab.run()
        campaign.send_signal(signal.SIGTERM)
    assert len(family) == 2 and not any(process.is_running() for process in family)
    assert not any(scratch.iterdir())
    lab.settings["submissions"]["hang"]["timeout"] = 0.5
    assert lab.run()["hang"].status == "timed out"
    assert counter.read_text().split().count("good") == 1


def test_nothing_else_is_ever_replaced(lab):
    lab.enter("good")
    before = sorted(lab.home.iterdir()), lab.save().read_text()
    for out, fault in (lab.home, "neither empty nor an earlier output"), (lab.file, "not a folder"):
        with pytest.raises(MirexError, match=f"exists and is {fault}"):
            run_campaign(lab.file, out)
    assert set(lab.home.iterdir()) == {*before[0], lab.file} and lab.file.read_text() == before[1]
    lab.run()
    kept = lab.site / folder.place("small", "good") / folder.MATRIX
    lab.settings["submissions"]["good"] = {"matrices": {"small": str(kept)}}
    with pytest.raises(MirexError, match="an input cannot lie in"):
        lab.run()
    assert kept.exists()
