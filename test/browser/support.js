// Makes reports with pcc, and opens them in headless Chromium.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

const { CHROMIUM, PATH, PCC = "pcc", SCREENSHOTS } = process.env;

export function launch() {
  const onPath = PATH.split(delimiter).map((folder) => join(folder, "chromium"));
  return chromium.launch({
    executablePath: CHROMIUM ?? onPath.find(existsSync),
    args: ["--disable-gpu", "--disable-quic"],
  });
}

/**
 * Writes `files` to a scratch folder, has pcc report on them, and runs `check` on the page. The page must raise no
 * error and ask for no other file.
 */
export async function withReport(browser, { files, args, colorScheme = "light", address = "" }, check) {
  const folder = mkdtempSync(join(tmpdir(), "pcc-browser-"));
  const page = await browser.newPage({ viewport: { width: 1440, height: 860 }, colorScheme, offline: true });
  try {
    for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text);
    const words = [...(args ?? Object.keys(files)), "--emit=mlir", "-o", "/dev/null", "--report=report.html"];
    execFileSync(PCC, words, { cwd: folder, stdio: "pipe" });

    const url = pathToFileURL(join(folder, "report.html")).href;
    const complaints = [];
    page.on("pageerror", (error) => complaints.push(error.message));
    page.on("console", (message) => complaints.push(message.text()));
    page.on("request", (request) => request.url() === url || complaints.push(request.url()));
    await page.goto(url + address);
    assert.deepEqual(complaints, []);
    await check(page);
    assert.deepEqual(complaints, []);
  } finally {
    await page.close();
    rmSync(folder, { recursive: true });
  }
}

export const textOf = (page, selector) => page.locator(selector).first().textContent();

export async function press(page, ...keys) {
  for (const key of keys) await page.keyboard.press(key);
}

export async function screenshot(page, name) {
  if (SCREENSHOTS) await page.screenshot({ path: join(SCREENSHOTS, `${name}.png`) });
}

/** The text that lies under each box that an arrow joins. */
export function boxedTexts(page) {
  return page.$$eval("rect.access", (boxes) =>
    boxes.map((box) => {
      const { left, right, top, height } = box.getBoundingClientRect();
      const [start, end] = [left + 2, right - 2].map((x) =>
        document.caretRangeFromPoint(x, top + height / 2),
      );
      start.setEnd(end.startContainer, end.startOffset);
      return start.toString();
    }),
  );
}
