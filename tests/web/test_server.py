"""The server's guards and limits, and what holds for every view."""

import os
import signal
import socket
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect
from support import NO_BYTECODE, assert_refused, run_wordkin

from wordkin import WordkinError
from wordkin.progress import Progress
from wordkin.web import accounts, jobs, uploads
from wordkin.web.server import listen

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="it needs Linux")


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "other.example"},
        {"Host": "127.0.0.1.other.example"},
        {"Origin": "http://other.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
    ],
)
def test_other_sites_are_refused(workbench, headers):
    assert workbench.send("GET", "/api/bench")[0] == 200
    assert workbench.send("GET", "/api/bench", headers=headers)[0] == 403
    assert workbench.send("POST", "/api/upload", b"text", headers)[0] == 403


@on_linux
def test_another_account_is_refused(workbench):
    if os.geteuid():
        pytest.skip("only root can act as another account")
    os.seteuid(65534)
    try:
        replies = [workbench.send("GET", path) for path in ("/", "/api/bench")]
    finally:
        os.seteuid(0)
    assert all(status == 403 and b"the account that started it" in body for status, _, body in replies)


def test_where_accounts_cannot_be_told_apart_the_address_has_a_key(start_workbench, offered, page, browser):
    as_on_windows = "import wordkin.web.accounts as a; a.can_tell = lambda _: False; import wordkin; wordkin.cli.main()"
    server = start_workbench(offered / "odd.txt", start=("-c", as_on_windows))
    plain, key = server.address.split("?key=")
    for wrong in ("", key[:-1], "é"):
        for method, path in [("GET", "/api/bench"), ("POST", "/api/upload"), ("POST", "/api/neighbours/near")]:
            assert server.send(method, path, b"{}", {"wordkin-key": wrong})[0] == 403
    with browser.new_context() as another_account:
        (refused := another_account.new_page()).goto(plain)
        expect(refused.locator(".message.error")).to_contain_text("Open the whole address")

    expect(server.visit(page, "neighbours", word="cat").locator("main")).to_contain_text("dog")
    bookmark = page.url
    assert key not in bookmark
    page.goto("about:blank")
    page.goto(bookmark)
    expect(page.locator("main")).to_contain_text("dog")


@on_linux
def test_only_an_open_connection_has_an_owner():
    with listen(0) as listener, socket.create_connection(listener.getsockname()) as client:
        ends = client.getsockname(), listener.getsockname()
        assert accounts.can_tell(listener) and accounts.is_own(*ends)
        assert not accounts.is_own(ends[1], ("127.0.0.1", 1))  # only a listener is there
        client.close()
        assert not accounts.is_own(*ends)


@on_linux
def test_an_upload_meets_a_full_disk_and_then_ctrl_c(start_workbench, offered, tmp_path):
    import resource

    (scratch := tmp_path / "scratch").mkdir()
    server = start_workbench(offered / "odd.txt", env={"TMPDIR": str(scratch)} | NO_BYTECODE)
    resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (100_000, 100_000))
    status, _, message = server.send("POST", "/api/upload?name=large.txt", b"word " * 4_000_000)
    assert status == 400 and b"Cannot keep large.txt" in message
    assert server.json("GET", "/api/bench")["uploadRoom"] == uploads.MOST_BYTES
    with socket.create_connection(("127.0.0.1", urlsplit(server.address).port)) as client:
        client.sendall(b"POST /api/upload?name=a.txt HTTP/1.1\r\nHost: localhost\r\nContent-Length: 99\r\n\r\nhalf")
        while not any(scratch.rglob("a.txt")):
            time.sleep(0.01)
        server.process.send_signal(signal.SIGINT)
        assert server.process.wait() == 0  # and the fixture allows no traceback
    assert list(scratch.iterdir()) == []


@on_linux
def test_the_next_start_deletes_a_killed_servers_files_and_no_others(start_workbench, offered, tmp_path):
    def start_and_drop(name):
        server = start_workbench(offered / "odd.txt", env={"TMPDIR": str(tmp_path)})
        server.json("POST", f"/api/upload?name={name}", b"some text")
        return server.process

    start_and_drop("running.txt")
    (killed := start_and_drop("killed.txt")).kill()
    killed.wait()
    start_and_drop("next.txt")
    assert sorted(path.name for path in tmp_path.rglob("*.txt")) == ["next.txt", "running.txt"]


def test_only_what_was_offered_is_opened(workbench, offered, shakespeare_file):
    for model in str(shakespeare_file), "./plays.wordkin", "hf:someone/something":
        assert "not on offer" in workbench.ask("neighbours/near", model=model, word="king", k=3)["error"]["message"]
    reply = workbench.ask("neighbours/evidence", model="plays.wordkin", corpus="odd.txt", word="king", other="queen")
    assert "not on offer" in reply["error"]["message"]
    for path in "/static/../app.py", "/static/%2e%2e/app.py", "/files/plays.txt", "/plays.txt":
        assert workbench.send("GET", path)[0] == 404
    assert workbench.send("POST", "/api/allow", '{"model": "hf:someone/something"}')[0] == 400
    assert "script-src 'self';" in workbench.send("GET", "/")[1]["Content-Security-Policy"]


def test_bad_and_large_requests_get_a_message(workbench):
    for body in "", "[]", "[" * 100_000, b"\xff":
        assert workbench.send("POST", "/api/tokens/learn", body)[0] == 400
    assert workbench.send("POST", "/api/tokens/learn", " " * 2_000_001)[0] == 413
    assert workbench.send("POST", "/api/upload", None, {"Content-Length": str(uploads.MOST_BYTES + 1)})[0] == 413
    good = {"model": "plays.wordkin", "word": "king", "k": 3}
    for bad in (
        {"k": "3"},
        {"k": 10**9},
        {"k": 1.5},
        {"word": None},
        {"word": "\ud800"},
        {"word": "a" * 10**5},
        {"x": 1},
    ):
        assert "fault" not in workbench.ask("neighbours/near", **good | bad)["error"]["message"]


def test_twenty_clients_each_get_their_own_answers_and_notes(workbench, shakespeare):
    def client(number):
        word, positions = shakespeare.words[number], number % 2 == 1
        near = workbench.ask("neighbours/near", model="plays.wordkin", word=word, k=5)
        assert near["result"]["found"] == shakespeare.nearest(word, 5).to_dict()
        asked = {"model": "plays.wordkin", "text": word, "toy": [], "token": 0, "row": None, "positions": positions}
        assert len(workbench.ask("lookup/look", **asked)["notes"]) == positions

    with ThreadPoolExecutor(20) as pool:
        assert len(list(pool.map(client, range(60)))) == 60


def test_jobs_are_shared_limited_and_cancelled():
    board, started, release = jobs.Jobs(), threading.Semaphore(0), threading.Event()

    def work(report):
        started.release()
        release.wait()
        report(Progress("working"))
        return "made"

    every = [board.start(("test", n), "", work, 8, True) for n in range(jobs.MOST_RUNNING + jobs.MOST_WAITING)]
    assert all(started.acquire(timeout=60) for _ in range(jobs.MOST_RUNNING))
    assert not started.acquire(timeout=0.1)
    assert board.start(("test", 0), "", work, 8, True) is every[0]
    with pytest.raises(WordkinError, match="Cancel one"):
        board.start(("test", "one more"), "", work, 8, True)
    assert board.start(("opening",), "", lambda _: None, 8, False).ended.wait(60)
    every[0].cancel()
    release.set()
    assert all(job.ended.wait(60) for job in every)
    assert [job.result for job in every] == [None] + ["made"] * (len(every) - 1)


def test_a_first_start_asks_before_downloading_and_cleans_up(start_workbench, page, tmp_path):
    (tmp_path / "scratch").mkdir()
    empty = {
        "HF_HUB_CACHE": "hub",
        "HF_HUB_OFFLINE": "1",
        "WORDKIN_CACHE": "cache",
        "TMPDIR": str(tmp_path / "scratch"),
    }
    server = start_workbench(env=empty)
    page.goto(server.address)
    expect(page.locator(".winner")).to_contain_text("No merges yet")
    expect(page.locator(".question")).to_contain_text("GPT-2")
    page.get_by_role("button", name="Download").click()
    expect(page.locator(".error")).to_contain_text("HF_HUB_OFFLINE")
    page.get_by_role("link", name="Neighbours").click()
    expect(page.locator(".near .whisker")).to_have_count(10)
    assert len(list(tmp_path.glob("cache/workbench/*.wordkin"))) == 1
    page.goto("about:blank")
    server.process.terminate()
    assert server.process.wait() == 0
    assert list((tmp_path / "scratch").iterdir()) == []


def test_the_keyboard_the_dark_theme_and_a_narrow_window(visit):
    page = visit("tokens", model="tiny")
    page.set_viewport_size({"width": 360, "height": 700})
    page.get_by_role("button", name="Dark theme").press("Enter")
    expect(page.locator("html")).to_have_css("color-scheme", "dark")
    for title, last in [
        ("Lookup", ".readout .cells"),
        ("Training", ".word"),
        ("Neighbours", ".plot"),
        ("Tokens", ".winner p"),
    ]:
        page.get_by_role("link", name=title).press("Enter")
        expect(page.locator(last).first).to_be_visible()
        assert page.evaluate("document.documentElement.scrollWidth") <= 360
    page.go_back()
    expect(page).to_have_title("Neighbours · wordkin")


def test_mistakes_are_refused_before_the_page_opens(workbench, tmp_path):
    assert_refused(run_wordkin("serve", tmp_path / "missing.wordkin", "--no-open"), "missing.wordkin")
    port = urlsplit(workbench.address).port
    assert_refused(run_wordkin("serve", "--port", port, "--no-open"), f"port {port}", "--port")


def test_it_listens_on_the_loopback_address_only():
    with listen(0) as listener:
        assert (listener.family, listener.getsockname()[0]) == (socket.AF_INET, "127.0.0.1")
