import shutil

import pytest

from benchmarks.processes import Deployment

QUIET_CHROMIUM = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
PATIENCE_MILLISECONDS = 60_000


@pytest.fixture(scope="module")
def browser(require):
    from playwright.sync_api import expect, sync_playwright

    chromium = require(shutil.which("chromium") or shutil.which("chromium-browser"), "Chromium on PATH")
    expect.set_options(timeout=PATIENCE_MILLISECONDS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=QUIET_CHROMIUM)


@pytest.fixture(scope="module")
def key():
    return "the-tests-own-key-0123456789"


@pytest.fixture(scope="module")
def server(browser, key, tmp_path_factory):
    """A client of a real server, which has a worker and wants the key."""
    with Deployment(tmp_path_factory.mktemp("page"), api_key=key) as deployment:
        yield deployment.server(worker=True).client(headers={"Authorization": f"Bearer {key}"})


@pytest.fixture(scope="module")
def profile(browser, server):
    """One for all tests, so that the plotting library is fetched and compiled once."""
    context = browser.new_context(base_url=str(server.base_url), reduced_motion="reduce")
    context.set_default_timeout(PATIENCE_MILLISECONDS)
    return context


@pytest.fixture
def new_tab(profile, server):
    """Fails its test if a script throws, or if anything is asked of another host."""
    tab, faults = profile.new_page(), []
    own = (str(server.base_url), "blob:", "data:", "file:")
    tab.on("pageerror", lambda error: faults.append(error.stack))
    tab.on("request", lambda request: request.url.startswith(own) or faults.append(request.url))
    yield tab
    tab.close()
    assert not faults


@pytest.fixture
def page(new_tab, key):
    """A tab that has been told the key."""
    new_tab.add_init_script(f"sessionStorage.setItem('cladesite-key', '{key}')")
    return new_tab
