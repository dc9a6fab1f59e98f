"""One `serve` and one browser for all of these tests. The folder is a package so that both end with it."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from itertools import count

import httpx
import pytest
from chromium import WINDOW, chromium
from playwright.sync_api import expect
from scripted_server import ScriptedServer
from serving import served

from . import bank

expect.set_options(timeout=30_000)
_numbers = count()


@pytest.fixture(scope="package")
def models():
    with ScriptedServer() as server:
        server.script = bank.script
        yield server


@pytest.fixture(scope="package")
def site(prefect_server, tmp_path_factory, models):
    folder = tmp_path_factory.mktemp("bank")
    (folder / "pyproject.toml").touch()
    bank.write_faq(folder, models.url)
    bank.write_rates(folder)
    with served(folder, own_server=False) as service:
        yield service
        assert "Traceback" not in service.said


@pytest.fixture(scope="package")
def runs(site):
    """Their ids, by target."""
    with ThreadPoolExecutor() as pool:
        ended = pool.map(lambda config: site.cli("run", config, "--json"), ("faq.yaml", "rates.yaml"))
        return {run["target"]: run["id"] for one in ended for run in one.json["runs"]}


@pytest.fixture
def benchmark(site, models):
    return bank.Benchmark(site, f"set-{next(_numbers)}", models.url)


@pytest.fixture
def client(site):
    with httpx.Client(base_url=site.pages, auth=("tester", site.password), trust_env=False, timeout=60) as client:
        yield client


@pytest.fixture(scope="package")
def browser(site):
    with chromium() as browser:
        yield browser


@pytest.fixture
def visit(site, browser):
    """`visit(name)` gives a page of that person's own. No script of any page may fail."""
    faults = []

    def visit(name):
        login = {"username": name, "password": site.password}
        page = closing.enter_context(browser.new_page(base_url=site.pages, http_credentials=login, viewport=WINDOW))
        page.on("pageerror", faults.append)
        return page

    with ExitStack() as closing:
        yield visit
    assert faults == []


@pytest.fixture
def page(visit):
    return visit("tester")
