"""The token in the page's address: what it guards, and where it does and does not go."""

import os
import re
import signal
import stat
import subprocess
import sys
from pathlib import Path
from urllib.parse import urlsplit

import httpx2
import pytest
from page_browser import ask, ask_about_the_sky, button, go_to
from page_server import running_ui
from playwright.sync_api import expect

from decidedly.models.model import Model
from decidedly.running.budget import Budget
from decidedly.web.access import redirect_file
from decidedly.web.app import create_api
from decidedly.web.page_models import PageModels
from decidedly.web.streams import ActiveRuns

pytest_plugins = ["page_fixtures"]


def every_route():
    api = create_api(PageModels.of(["local:small"], Model()), Budget(), ActiveRuns(), "token")
    return [
        (method, "/api" + re.sub(r"{\w+}", "x", path))
        for path, methods in api.openapi()["paths"].items()
        for method in methods
    ]


def test_no_route_answers_without_the_token(ui):
    routes = every_route()
    assert {("get", "/api/tables"), ("post", "/api/compose")} < set(routes)
    wrong = [b"Bearer ", f"Bearer {ui.token[:-1]}".encode(), "Bearer é".encode()]
    with httpx2.Client(base_url=ui.origin, trust_env=False) as http:
        for method, path in routes:
            assert http.request(method, path).status_code == 401, path
        for authorization in wrong:
            response = http.get("/api/tables", headers={"Authorization": authorization.strip()})
            assert response.status_code == 401
            assert ui.token not in response.text
        assert ui.token not in http.get("/").text


def test_a_visitor_without_the_token_is_told_where_it_is(browser, ui):
    with browser.new_page() as page:
        page.goto(ui.origin)
        expect(page.get_by_role("alert")).to_contain_text("address that `decidedly ui` printed")


def test_the_token_leaves_the_address_and_outlasts_a_reload_and_an_old_link(page, ui):
    assert page.url == f"{ui.origin}/"
    page.reload()
    ask_about_the_sky(page)
    page.goto(f"{ui.origin}/?token=from-an-earlier-start#pick")
    expect(button(page, "Pick")).to_be_visible()
    assert page.url == f"{ui.origin}/#pick"


def test_two_servers_share_a_browser_and_neither_sees_the_others_token(browser, ui):
    with running_ui() as other_ui, browser.new_context() as context:
        requests = []
        context.on("request", lambda request: requests.append(request))
        first, second = context.new_page(), context.new_page()
        for page, server in [(first, ui), (second, other_ui)]:
            page.goto(server.url)
            go_to(page, "table")
        for page in (first, second):
            page.reload()
            go_to(page, "table")
        for request in requests:
            headers = request.all_headers()
            own, foreign = (ui, other_ui) if f"{ui.origin}/" in request.url else (other_ui, ui)
            assert foreign.token not in f"{request.url} {headers}"
            headers.pop("authorization", None)
            assert own.token not in str(headers)
        other_ui.terminate()
        assert other_ui.stderr.read() == ""


def test_an_open_tab_works_again_once_a_restarted_servers_address_is_opened(browser):
    with browser.new_context() as context:
        page = context.new_page()
        with running_ui() as before:
            page.goto(before.url)
            go_to(page, "chat")
        with running_ui("--port", str(urlsplit(before.origin).port)) as after:
            ask(page, " ")
            expect(page.get_by_role("alert")).to_contain_text("does not have the server's token")
            new_tab = context.new_page()
            new_tab.goto(after.url)
            go_to(new_tab, "chat")
            button(page, "Ask").click()
            expect(page.get_by_role("alert")).to_contain_text("blank")


def test_the_redirect_file_opens_the_page(browser, ui):
    with redirect_file(ui.url) as file_url, browser.new_page() as page:
        page.goto(file_url, wait_until="commit")
        expect(button(page, "Ask")).to_be_visible()


@pytest.fixture
def browser_arguments(tmp_path):
    """A pipe to which a stand-in for the user's browser writes its arguments."""
    pipe, script = tmp_path / "arguments", tmp_path / "browser"
    os.mkfifo(pipe)
    script.write_text(f'#!/bin/sh\necho "$@" > "{pipe}"\n')
    script.chmod(0o700)
    return pipe


def test_a_browser_is_started_on_a_private_file_and_not_on_the_token(browser_arguments):
    desktop = {"BROWSER": str(browser_arguments.with_name("browser")), "DISPLAY": ":none"}
    terminal, stderr = os.openpty()
    command = [sys.executable, "-m", "decidedly", "ui", "--port", "0", "--model", "local:small"]
    with subprocess.Popen(command, stderr=stderr, env=os.environ | desktop) as ui:
        os.close(stderr)
        try:
            with os.fdopen(terminal) as screen:
                token = re.search(r"token=(\w+)", screen.readline())[1]
                arguments = browser_arguments.read_text().strip()
                file = Path(urlsplit(arguments).path)
                assert token not in arguments
                assert token in file.read_text()
                assert stat.S_IMODE(file.parent.stat().st_mode) == 0o700
                address = re.search(r'href="(.+?)"', file.read_text())[1]
                assert httpx2.get(address, trust_env=False).status_code == 200
        finally:
            ui.send_signal(signal.SIGTERM)
    assert not file.exists()
