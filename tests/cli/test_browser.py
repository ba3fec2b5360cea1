"""A report in headless Chromium. MIXBOUND is the program's path."""
import html
import http.server
import json
import os
import re
import shutil
import subprocess
import threading

import pytest

# The report allows no script, so a page of the same origin frames it, at a phone's width, and looks inside.
FRAME = b"""<!DOCTYPE html><link rel="icon" href="data:,"><pre id="found"></pre>
<iframe src="/report.html" width="390" height="800"></iframe><script>
onload = async () => {
  const page = frames[0].document, images = [...page.images];
  const inked = await Promise.all(images.map(image => new Promise(resolve => {
    const look = () => {
      const pen = Object.assign(document.createElement("canvas"), {width: 560, height: 420}).getContext("2d");
      pen.drawImage(image, 0, 0, 560, 420);
      resolve(pen.getImageData(0, 0, 560, 420).data.filter((v, i, p) => i % 4 == 0 && v < 200 && p[i + 3]).length);
    };
    if (image.complete) return image.naturalWidth ? look() : resolve(0);
    Object.assign(image, {onload: look, onerror: () => resolve(0), loading: "eager"});
  })));
  found.textContent = JSON.stringify({
    inked,
    requests: frames[0].performance.getEntriesByType("resource").map(entry => entry.name),
    addresses: [...page.querySelectorAll("[src], [href]")].map(
      node => (node.getAttribute("src") ?? node.getAttribute("href")).slice(0, 40)),
    overflow: page.documentElement.scrollWidth - page.documentElement.clientWidth});
};
</script>"""


@pytest.fixture(scope="module")
def visit(tmp_path_factory):
    """The page's source, what the browser found in it, and the paths that it asked for."""
    folder = tmp_path_factory.mktemp("browser")
    browser = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    assert browser, "this test needs Chromium on PATH"
    for command in ("init study.yaml", "run study.yaml -o study.h5 --set runs=200 --set steps=200",
                    "report study.h5 -o report.html"):
        subprocess.run([os.path.abspath(os.environ["MIXBOUND"]), *command.split()], cwd=folder, check=True, timeout=60)
    pages = {"/": FRAME, "/report.html": (folder / "report.html").read_bytes()}
    asked = []

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            self.send_response(200 if self.path in pages else 404)
            self.send_header("Content-Type", "text/html")
            self.end_headers()
            self.wfile.write(pages.get(self.path, b""))

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            dom = subprocess.run(
                [browser, "--headless", *(["--no-sandbox"] if os.geteuid() == 0 else []), "--disable-gpu",
                 "--disable-quic", "--no-first-run", "--disable-background-networking", "--disable-component-update",
                 "--disable-sync", "--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
                 f"--user-data-dir={folder / 'profile'}", "--virtual-time-budget=10000", "--dump-dom",
                 f"http://127.0.0.1:{server.server_port}/"], capture_output=True, encoding="utf-8", timeout=120)
        finally:
            server.shutdown()
    found = re.search(r'<pre id="found">(.+?)</pre>', dom.stdout)
    assert found, dom.stderr
    return {"source": pages["/report.html"].decode(), "asked": asked, **json.loads(html.unescape(found[1]))}


def test_every_figure_decodes_to_a_picture(visit):
    assert len(visit["inked"]) == visit["source"].count("<img ") == 10
    assert min(visit["inked"]) > 1000


def test_the_page_asks_for_nothing(visit):
    assert visit["asked"] == ["/", "/report.html"]
    assert visit["requests"] == []
    assert all(address.startswith(("#", "data:")) for address in visit["addresses"])
    assert "default-src 'none'" in visit["source"]


def test_the_page_fits_a_phone(visit):
    assert visit["overflow"] == 0
