"""Starting the installed browsers, cut off from the network and with telemetry off."""

import shutil

import pytest

PHONE = {"viewport": {"width": 320, "height": 568}, "has_touch": True, "is_mobile": True}

_CHROMIUM_FLAGS = [
    *("--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking"),
    *("--disable-component-update", "--disable-sync", "--host-resolver-rules=MAP * ~NOTFOUND"),
    "--no-proxy-server",
]
# Playwright's own profile turns off updates and telemetry.
_FIREFOX_PREFERENCES = {
    "network.dns.disabled": True,
    "network.proxy.type": 0,
    "network.trr.mode": 5,  # no DNS over HTTPS
    "network.captive-portal-service.enabled": False,
    "media.cubeb.force_mock_context": True,  # or playing fails where there is no sound card
}


def _program(*names):
    return next(filter(None, map(shutil.which, names)), None) or pytest.skip(f"no {names[0]}")


def _chromium(driver):
    program = _program("chromium", "chromium-browser", "google-chrome")
    return driver.chromium.launch(executable_path=program, args=_CHROMIUM_FLAGS)


def _firefox(driver):
    """This channel drives a stock Firefox, by WebDriver BiDi."""
    return driver.firefox.launch(
        channel="moz-firefox",
        executable_path=_program("firefox", "firefox-esr"),
        firefox_user_prefs=_FIREFOX_PREFERENCES,
    )


LAUNCHERS = {"chromium": _chromium, "firefox": _firefox}
in_both_browsers = pytest.mark.parametrize("browser", LAUNCHERS, indirect=True)
