// Drives one scenario on a report. Usage: node drive.cjs SCENARIO REPORT.html SCREENSHOT_FOLDER
const assert = require("node:assert/strict");
const { execFileSync } = require("node:child_process");
const { pathToFileURL } = require("node:url");
const { chromium } = require("playwright-core");

const [scenario, report, screenshots] = process.argv.slice(2);
const shown = (page) => page.locator("#shown").textContent();

const scenarios = {
  async estate(page) {
    const worst = page.locator("summary").first();
    assert.match(await worst.textContent(), /^FAILSAnyone can now read objects in example-assets/);
    for (const part of [page.getByText("2027-01-01 00:00 UTC"), page.locator("#tiles"), page.locator("summary").nth(4)]) {
      const { y, height } = await part.boundingBox();
      assert.ok(y + height <= 768, "the first screen has the date, the totals and the worst findings");
    }
    await page.locator("#tiles button", { hasText: "public" }).click();
    assert.match(await shown(page), /^Showing 1 of 1 /);
    await page.locator("#tag").selectOption("");
    await worst.click();
    await page.locator(".diff td.added").first().waitFor();
    const marked = await page.locator(".diff td.added, .diff td.removed").allTextContents();
    assert.deepEqual(marked.map((line) => line.replace(/\s+/g, " ")), ['- "AWS": "444455556666"', '+ "AWS": "*"']);
    assert.match(await page.locator("#tree").textContent(), /example-sandbox.*open/);
    await worst.click();
    const backgrounds = [];
    for (const colorScheme of ["light", "dark"]) {
      await page.emulateMedia({ colorScheme });
      backgrounds.push(await page.evaluate(() => getComputedStyle(document.body).backgroundColor));
      await page.screenshot({ path: `${screenshots}/${colorScheme}.png` });
    }
    assert.notEqual(backgrounds[0], backgrounds[1]);

    await page.keyboard.press("/");
    await page.keyboard.type("legacy-website");
    assert.match(await shown(page), /^Showing 1 of 1 /);
    for (const key of ["Tab", "Tab", "Tab", "Tab", "Tab", "Enter"]) await page.keyboard.press(key);
    await page.getByText("Governance is weaker").waitFor();
    await page.locator("#by-kind tr", { hasText: "sns" }).getByRole("button").click();
    assert.match(await page.locator("#findings").textContent(), /^SAMEalerts means the same/);
  },

  async many(page) {
    assert.match(await shown(page), /^Showing 200 of 5000 /);
    await page.getByRole("button", { name: "Show more" }).click();
    assert.match(await shown(page), /^Showing 400 of 5000 /);
    await page.locator("#search").fill("p4999");
    assert.match(await shown(page), /^Showing 1 of 1 /);
  },

  async hostile(page) {
    await page.locator("summary").click();
    await page.locator("pre", { hasText: "</script><img" }).waitFor();
    assert.deepEqual([await page.locator("img").count(), await page.title()], [0, "poldrift report"]);
  },
};

(async () => {
  const executablePath = process.env.CHROMIUM ?? execFileSync("sh", ["-c", "command -v chromium"]).toString().trim();
  const browser = await chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
  try {
    const page = await browser.newPage({ offline: true, viewport: { width: 1366, height: 768 } });
    const trouble = [];
    page.on("pageerror", (error) => trouble.push(error.message));
    page.on("console", (message) => trouble.push(message.text()));
    page.on("request", (request) => request.isNavigationRequest() || trouble.push(request.url()));
    await page.goto(pathToFileURL(report).href);
    await scenarios[scenario](page);
    assert.deepEqual(trouble, []);
    console.log("ok");
  } finally {
    await browser.close();
  }
})();
