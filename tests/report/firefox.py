"""Debian's Firefox, driven over WebDriver BiDi. Playwright can drive only a build of its own."""

import base64
import json
import os
import subprocess
from contextlib import contextmanager
from itertools import count

QUIET = {
    "app.normandy.enabled": False,
    "app.update.disabledForTesting": True,
    "browser.newtabpage.enabled": False,
    "browser.region.network.url": "",
    "browser.safebrowsing.downloads.enabled": False,
    "browser.safebrowsing.malware.enabled": False,
    "browser.safebrowsing.phishing.enabled": False,
    "browser.shell.checkDefaultBrowser": False,
    "browser.startup.page": 0,
    "datareporting.healthreport.uploadEnabled": False,
    "datareporting.policy.dataSubmissionEnabled": False,
    "dom.push.connection.enabled": False,
    "extensions.systemAddon.update.enabled": False,
    "extensions.update.enabled": False,
    "media.gmp-manager.updateEnabled": False,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "network.dns.disabled": True,
    "network.proxy.type": 0,
    "network.trr.mode": 5,
    "toolkit.telemetry.enabled": False,
}
KEYS = {"Backspace": "\ue003", "Enter": "\ue007", "ArrowDown": "\ue015"}
CENTIMETRES = {"A4": {"width": 21.0, "height": 29.7}}
SECONDS = 90


@contextmanager
def running(program, profile):
    """Start Firefox with no window and no background traffic, listening on loopback."""
    from websockets.sync.client import connect

    lines = (f"user_pref({json.dumps(name)}, {json.dumps(to)});\n" for name, to in QUIET.items())
    (profile / "user.js").write_text("".join(lines))
    flags = ["--headless", "--no-remote", "--profile", profile, "--remote-debugging-port", "0"]
    process = subprocess.Popen(
        [program, *flags],
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
        env=os.environ | {"HOME": str(profile), "MOZ_CRASHREPORTER_DISABLE": "1"},
    )
    try:
        address = next(line.split()[-1] for line in process.stderr if "BiDi listening" in line)
        with connect(f"{address}/session", max_size=None, proxy=None) as socket:
            yield Firefox(socket)
    finally:
        process.kill()
        process.wait()
        process.stderr.close()


class Firefox:
    """One tab, with the few methods of a Playwright page that the tests use. Selectors are CSS."""

    def __init__(self, socket):
        self._socket, self._numbers = socket, count()
        self.troubles = []
        self._ask("session.new", capabilities={})
        self._ask(
            "session.subscribe", events=["log.entryAdded", "browsingContext.userPromptOpened"]
        )
        self._tab = self._ask("browsingContext.getTree")["contexts"][0]["context"]

    def goto(self, url, width=1200):
        size = {"width": width, "height": 800}
        self._ask("browsingContext.setViewport", context=self._tab, viewport=size)
        self._ask("browsingContext.navigate", context=self._tab, url=url, wait="complete")

    def evaluate(self, expression):
        script = f"(async () => JSON.stringify((await ({expression})) ?? null))()"
        return json.loads(self._run(script)["value"])

    def texts(self, selector):
        """The visible text of each element that matches, on one line."""
        found = f"document.querySelectorAll({json.dumps(selector)})"
        texts = self.evaluate(f"[...{found}].map(one => one.innerText)")
        return [" ".join(text.split()) for text in texts]

    def inner_text(self, selector):
        return self.texts(selector)[0]

    def click(self, selector):
        element = self._on(selector, "one.scrollIntoView({block: 'center'})")
        origin = {"type": "element", "element": {"sharedId": element["sharedId"]}}
        move = {"type": "pointerMove", "x": 0, "y": 0, "origin": origin}
        self._act(
            "pointer", [move, *({"type": f"pointer{way}", "button": 0} for way in ("Down", "Up"))]
        )

    def fill(self, selector, text):
        """Type the text, key by key, in place of what the field held."""
        self._on(selector, "one.focus(); one.select()")
        self._type([KEYS["Backspace"], *text])

    def press(self, selector, key):
        self._on(selector, "one.focus()")
        self._type([KEYS.get(key, key)])

    def pdf(self, format):
        sheet = CENTIMETRES[format]
        printed = self._ask("browsingContext.print", context=self._tab, page=sheet)
        return base64.b64decode(printed["data"])

    def _on(self, selector, script):
        found = f"document.querySelector({json.dumps(selector)})"
        return self._run(f"(one => {{ {script}; return one }})({found})")

    def _type(self, keys):
        strokes = [{"type": way, "value": key} for key in keys for way in ("keyDown", "keyUp")]
        self._act("key", strokes)

    def _act(self, device, actions):
        source = {"type": device, "id": device, "actions": actions}
        self._ask("input.performActions", context=self._tab, actions=[source])

    def _run(self, script):
        target = {"context": self._tab}
        answer = self._ask("script.evaluate", expression=script, target=target, awaitPromise=True)
        assert answer["type"] == "success", answer["exceptionDetails"]["text"]
        return answer["result"]

    def _ask(self, method, **params):
        number = next(self._numbers)
        self._socket.send(json.dumps({"id": number, "method": method, "params": params}))
        while (answer := json.loads(self._socket.recv(SECONDS))).get("id") != number:
            self.troubles.append(answer["params"])
        assert answer["type"] == "success", answer
        return answer["result"]
