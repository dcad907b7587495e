import errno

import pytest

import evalstats as es
from tests.core.errors import refused
from tests.samples import cancer_run, fold_scores


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path, monkeypatch):
    def disk_full(*arguments):
        raise OSError(errno.ENOSPC, "No space left on device")

    path, run = tmp_path / "run.evalstats", cancer_run()
    path.write_text("old")
    monkeypatch.setattr("zipfile.ZipFile.writestr", disk_full)  # the manifest, which is written after the arrays
    with refused("cannot_write"):
        run.save(path)
    assert [(each.name, each.read_text()) for each in tmp_path.iterdir()] == [("run.evalstats", "old")]


def test_an_input_is_protected_under_any_name(tmp_path):
    source, link = tmp_path / "scores.csv", tmp_path / "link.csv"
    source.write_text("fold,a,b\n1,.9,.8\n2,.8,.8\n3,.7,.5\n")
    link.symlink_to(source)
    with refused("output_is_input"):
        es.report(es.compare(es.read_scores(source, metric="accuracy")), link)


@pytest.mark.parametrize(
    ("name", "code"),
    [("folder.json", "output_is_folder"), ("file/r.json", "cannot_write"), ("new/r.xml", "junit_needs_gate")],
)
def test_a_report_that_is_refused_creates_nothing(name, code, tmp_path):
    (tmp_path / "file").touch()
    (tmp_path / "folder.json").mkdir()
    with refused(code):
        es.report(es.compare(fold_scores()), tmp_path / name)
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["file", "folder.json"]
