import hashlib
import io
import os
import shutil
import subprocess
import sys
import tempfile
import zipfile
from contextlib import contextmanager
from pathlib import Path

import pytest

from course_utils.data.download import Source
from course_utils.data.originals import DamagedOriginalError, MissingOriginalError, Original
from support.server import serve_files

TABLE = b"a,b\n" + b"1,2\n" * 50_000


def compute_sha256(content):
    return hashlib.sha256(content).hexdigest()


def build_zip(members):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return file.getvalue()


NESTED_ZIP = build_zip(
    {"inner.zip": build_zip({"in/table.csv": TABLE, "other.txt": b"x"}), "more": b"y"}
)


@pytest.fixture(scope="module")
def server_url():
    with serve_files(
        {"table.csv": TABLE, "other.csv": b"<html>Sign in", "nested.zip": NESTED_ZIP}
    ) as url:
        yield url


@pytest.fixture(autouse=True)
def data_directory(tmp_path, monkeypatch):
    monkeypatch.setenv("COURSE_DATA_DIR", str(tmp_path))
    monkeypatch.delenv("COURSE_OFFLINE")
    monkeypatch.delenv("COURSE_MIRROR", raising=False)
    return tmp_path


def build_original(*urls):
    sources = tuple(Source(url, compute_sha256(TABLE)) for url in urls)
    return Original("table.csv", "a table", (compute_sha256(TABLE),), sources)


def read_files(directory):
    return {path.name: path.read_bytes() for path in directory.iterdir()}


def test_fetch_downloads_only_once(server_url, data_directory):
    build_original(f"{server_url}/table.csv").fetch_file()
    build_original(f"{server_url}/gone.csv").fetch_file()
    assert read_files(data_directory) == {"table.csv": TABLE}


FAILURE_CAUSES = {
    "gone.csv": "HTTP 404",
    "other.csv": "wrong checksum",
    "cut/table.csv": "connection broke",
    "hang/table.csv": "no answer",
    "stall/table.csv": "no answer",
}


@pytest.mark.parametrize(("path", "cause"), FAILURE_CAUSES.items())
def test_failed_download_reports_cause_and_writes_no_file(server_url, data_directory, path, cause):
    with pytest.raises(MissingOriginalError, match=f"{cause}.*start.py data"):
        build_original(f"{server_url}/{path}").fetch_file(timeout=1)
    assert read_files(data_directory) == {}


@pytest.mark.parametrize("path", FAILURE_CAUSES)
def test_download_falls_back_to_second_source(server_url, data_directory, path):
    build_original(f"{server_url}/{path}", f"{server_url}/table.csv").fetch_file(timeout=1)
    assert read_files(data_directory) == {"table.csv": TABLE}


@pytest.mark.skipif(not shutil.which("openssl"), reason="needs openssl to make a certificate")
def test_untrusted_certificate_fails_until_ca_bundle_is_set(
    tmp_path_factory, data_directory, monkeypatch
):
    pem = tmp_path_factory.mktemp("tls") / "campus.pem"
    command = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=campus"
    command += " -addext subjectAltName=IP:127.0.0.1"
    subprocess.run([*command.split(), "-keyout", pem, "-out", pem], check=True, capture_output=True)
    with serve_files({"table.csv": TABLE}, certificate=pem) as server_url:
        with pytest.raises(MissingOriginalError, match="is not trusted.*REQUESTS_CA_BUNDLE"):
            build_original(f"{server_url}/table.csv").fetch_file()
        monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(pem))
        build_original(f"{server_url}/table.csv").fetch_file()
    assert read_files(data_directory) == {"table.csv": TABLE}


def test_download_extracts_member_of_nested_archives(server_url, data_directory):
    source = Source(
        f"{server_url}/nested.zip", compute_sha256(NESTED_ZIP), ["inner.zip", "in/table.csv"]
    )
    Original("table.csv", "a table", (compute_sha256(TABLE),), (source,)).fetch_file()
    assert read_files(data_directory) == {"table.csv": TABLE}


def test_mirror_replaces_sources_and_is_checksummed(server_url, data_directory, monkeypatch):
    with serve_files({"table.csv": b"something else"}) as bad_mirror:
        monkeypatch.setenv("COURSE_MIRROR", bad_mirror)
        with pytest.raises(MissingOriginalError, match="wrong checksum"):
            build_original(f"{server_url}/table.csv").fetch_file()
    monkeypatch.setenv("COURSE_MIRROR", f"{server_url}/")
    build_original(f"{server_url}/gone.csv").fetch_file()
    assert read_files(data_directory) == {"table.csv": TABLE}


@pytest.mark.slow
def test_concurrent_downloads_both_get_complete_file(server_url, data_directory):
    code = (
        "from course_utils.data.originals import Original, Source\n"
        f"print(len({build_original(f'{server_url}/slow/table.csv')!r}.fetch_file().read_bytes()))"
    )
    processes = [
        subprocess.Popen([sys.executable, "-c", code], stdout=subprocess.PIPE) for _ in "ab"
    ]
    assert [int(process.communicate(timeout=60)[0]) for process in processes] == [len(TABLE)] * 2
    assert read_files(data_directory) == {"table.csv": TABLE}


@contextmanager
def drop_root_privileges():
    """Run the block as an unprivileged user, because root ignores file permissions."""
    user_id = os.geteuid()
    os.seteuid(user_id or 65534)
    try:
        yield
    finally:
        os.seteuid(user_id)


@pytest.mark.skipif(os.name == "nt", reason="Windows ignores a directory's read-only bit")
def test_read_only_directory_allows_reads_and_rejects_downloads(server_url, monkeypatch):
    existing = build_original(f"{server_url}/table.csv")
    with tempfile.TemporaryDirectory() as name:
        data_directory = Path(name)
        monkeypatch.setenv("COURSE_DATA_DIR", name)
        existing.fetch_file()
        data_directory.chmod(0o555)
        with drop_root_privileges():
            assert existing.fetch_file().read_bytes() == TABLE
            with pytest.raises(MissingOriginalError, match="second.csv.*not writable"):
                Original("second.csv", "", existing.checksums, existing.sources).fetch_file()
        assert read_files(data_directory) == {"table.csv": TABLE}


def test_offline_mode_disables_downloads(server_url, data_directory, monkeypatch):
    monkeypatch.setenv("COURSE_OFFLINE", "1")
    with pytest.raises(MissingOriginalError, match="COURSE_OFFLINE"):
        build_original(f"{server_url}/table.csv").fetch_file()
    assert read_files(data_directory) == {}


def test_checksum_mismatch_raises_and_preserves_file(server_url, data_directory):
    (data_directory / "table.csv").write_bytes(b"edited")
    with pytest.raises(DamagedOriginalError, match="table.csv is damaged"):
        build_original(f"{server_url}/table.csv").fetch_file()
    assert read_files(data_directory) == {"table.csv": b"edited"}
