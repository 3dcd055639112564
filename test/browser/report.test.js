// The HTML report, as a user meets it. `make browser` runs this.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, test } from "node:test";
import { boxedTexts, launch, press, screenshot, textOf, withReport } from "./support.js";

const browser = await launch();
after(() => browser.close());

const fromRepository = (path) => ({
  [path.split("/").at(-1)]: readFileSync(new URL(`../../${path}`, import.meta.url)),
});
const RECURRENCE = fromRepository("examples/recurrence.f90");
const HEAT = fromRepository("examples/heat.f90");

const SCATTER = `#include <stdio.h>
double a[9999], b[9999];
int at[9999];
int main(void) {
	double sum = 0, t;
	for (int i = 1; i < 9998; i++) {
		/* é */ a[i] = a[i + 1] + a[i - 1];
	}
	for (int i = 0; i < 9999; i++)
		b[at[i]] = i;
	for (int i = 0; i < 9999; i++) {
		t = a[i] * b[i];
		sum += t;
	}
	printf("%g\\n", sum);
}
`;

test("a click on a loop draws each dependence between its two accesses", () =>
  withReport(browser, { files: { "a.c": SCATTER }, address: "#at=a.c:11" }, async (page) => {
    assert.match(await textOf(page, "aside"), /private.*t.*sum.*sum|sum.*sum.*private.*t/);
    assert.equal(await page.locator(".arrows .arrow").count(), 0);
    await page.click('[data-line="6"] .badge');
    assert.deepEqual(await boxedTexts(page), ["a[i]", "a[i - 1]", "a[i + 1]", "a[i]"]);
    assert.equal(await page.locator(".arrows .arrow").count(), 2);
    await screenshot(page, "dependences");
  }));

test("the directive that a remedy offers makes the loop parallel", async () => {
  let directive;
  await withReport(browser, { files: { "a.c": SCATTER }, address: "#at=a.c:9" }, async (page) => {
    await page.click(".snippet button");
    directive = await page.evaluate(() => getSelection().toString());
    assert.equal(directive, "#pragma pcc independent(b)");
  });
  const mended = SCATTER.replace(/^.*\n.*b\[at/m, `${directive}\n$&`);
  await withReport(browser, { files: { "a.c": mended }, address: "#at=a.c:10" }, async (page) => {
    assert.match(await textOf(page, "aside .outcome"), /^Its iterations are independent/);
  });
});

test("users' text stays text", () => {
  const lines = [
    `#include <stdio.h>`,
    `/* </script><script>window.ran = 1</script> <!-- <script> <!-- data --> $& $1 */`,
    `int a[99999];`,
    `int main(void) {`,
    `  for (int i = 1; i < 99999; i++) a[i] = '"' + '\\''; // <b>&amp;</b>`,
    `  for (int i = 1; i < 9; i++) printf("</SCRIPT><img src=x onerror='window.ran = 1'>\\"%d", a[i]);`,
    `}`,
  ];
  const name = `<b>"it's" & <!--.c`;
  return withReport(
    browser,
    { files: { [name]: lines.join("\n") }, args: [name, "--parallelize=always"] },
    async (page) => {
      assert.deepEqual(await page.locator(".source .text").allTextContents(), lines);
      assert.equal(await page.title(), `${name} · pcc report`);
      await press(page, "s", "2");
      assert.ok((await page.locator(".compare .pane + .pane .text").allTextContents()).includes(lines[1]));
      await press(page, "3");
      await page.reload();
      assert.equal(await textOf(page, "aside .place"), `${name}:6`);
      assert.deepEqual(
        await page.evaluate(() => [window.ran, document.images.length, document.scripts.length]),
        [undefined, 0, 2],
      );
    },
  );
});

test("the keyboard reaches loops, filters, views and help", () =>
  withReport(browser, { files: RECURRENCE }, async (page) => {
    const place = () => textOf(page, "aside .place");
    await press(page, "s");
    assert.equal(await place(), "recurrence.f90:12");
    await screenshot(page, "recurrence");
    await press(page, "j");
    assert.equal(await textOf(page, "aside h2"), "Array operation in recurrence");
    await press(page, "/");
    await page.keyboard.type("carried-dep");
    await press(page, "Enter");
    assert.equal(await page.getByRole("option", { name: /recurrence.f90:/ }).count(), 1);
    assert.equal(await place(), "recurrence.f90:12");
    await press(page, "/", "Escape", "Tab", "Home");
    assert.equal(await place(), "recurrence.f90:8");
    await page.getByRole("tab", { name: "Source" }).focus();
    await press(page, "ArrowRight");
    assert.equal(await textOf(page, '[role="tab"][aria-selected="true"]'), "Generated");
    await press(page, "?");
    assert.ok(await page.getByRole("dialog").isVisible());
  }));

const UNFUSED = { files: HEAT, args: ["heat.f90", "--locality=never"] };

test("a changed line faces the line that replaces it", () =>
  withReport(browser, { ...UNFUSED, address: "#at=heat.f90:37" }, async (page) => {
    await press(page, "2");
    const [serial, generated] = await page.locator(".compare .current .text").allTextContents();
    assert.equal(serial.trim(), "do j = 2, n - 1");
    assert.match(generated, /^ *do j = (?!2, n - 1)/);
    await screenshot(page, "generated");
  }));

test("distributions and halos have pictures, in the dark too", () =>
  withReport(browser, { files: HEAT, colorScheme: "dark", address: "#at=heat.f90:37" }, async (page) => {
    const ground = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
    assert.equal(await ground(), "rgb(20, 23, 29)");
    const halo = page.locator("aside figure", {
      hasText: "halo of old (dimension 2): 1 plane from each neighbour",
    });
    // Four ranks have six edges between them, of eight cells each.
    assert.equal(await halo.locator('[class*="rank"]:not(.own)').count(), 6 * 8);
    await screenshot(page, "halo");
    await press(page, "3");
    assert.match(await textOf(page, ".card"), /u\(:, BLOCK\)/);
    await screenshot(page, "data");
    await press(page, "t");
    assert.equal(await ground(), "rgb(255, 255, 255)");
  }));

test("a task graph and its schedule lead to the source", () =>
  withReport(
    browser,
    { files: fromRepository("test/programs/workloads/c-task-graph/plant.c") },
    async (page) => {
      await page.getByRole("tab", { name: "Tasks" }).click();
      const [graph, schedule] = ["The task graph", "The schedule"].map((name) =>
        page.locator(`[aria-label="${name}"]`),
      );
      assert.equal(await graph.locator(".arrow.comm").count(), 4);
      assert.equal(await schedule.locator(".task").count(), 6);
      await screenshot(page, "tasks");
      await graph.locator(".task", { hasText: "reactor" }).press("Enter");
      assert.match(await textOf(page, ".source .current .text"), /reactor\(/);
    },
  ));

test("a profile puts the loops that cost most first", () => {
  const site = (line, compute, bytes) => {
    const traffic = { transfer: 0.25, wait: 0.125, messages: 100, bytes, gathers: 0 };
    return { site: `heat.f90:${line}`, calls: 50, divided: 50, compute, ...traffic };
  };
  const ranks = [0, 1].map((rank) => ({
    rank,
    seconds: 4,
    wait: 0.25,
    sites: [site(21, 0.25, 8), site(37, 2.75, 4e6)],
    events: [],
  }));
  const files = { ...HEAT, "run.json": JSON.stringify({ format: "pcc-profile", version: 1, ranks }) };
  return withReport(browser, { files, args: ["heat.f90", "--report-profile=run.json"] }, async (page) => {
    assert.match(await textOf(page, ".entry"), /heat.f90:373\ss$/);
    assert.match(await textOf(page, "aside .facts"), /75% of the run.*8\sMB in 200 messages/);
    await screenshot(page, "measured");
    await page.getByRole("tab", { name: "Profile" }).click();
    await screenshot(page, "profile");
    await page.locator("tbody .link").nth(1).click();
    assert.equal(await textOf(page, "aside .place"), "heat.f90:21");
  });
});

test("a program that is not parallelized says why", () =>
  withReport(
    browser,
    { files: { "a.c": "void shade(void);\nint main(void) { shade(); }\n" } },
    async (page) => {
      assert.match(await textOf(page, "#alone"), /shade has no source/);
      assert.equal(await page.locator(".source .text").count(), 2);
    },
  ));

test("a program of 100,000 lines keeps only what is in sight", () => {
  const filler = "    // Comments cost the compiler little, and the page as much as code.\n".repeat(196);
  const procedure = (_, at) =>
    `void f${at}(void) {\n${filler}    for (int i = 1; i < 99; i++)\n        a[i] += a[i - 1];\n}\n`;
  const text = `double a[99];\n${Array.from({ length: 500 }, procedure).join("")}int main(void) { f0(); }\n`;
  return withReport(browser, { files: { "long.c": text } }, async (page) => {
    await page.focus("#loops");
    await press(page, "End");
    assert.equal(await textOf(page, ".current .line-number"), "99999");
    assert.deepEqual(await boxedTexts(page), ["a[i]", "a[i - 1]"]);
    assert.ok((await page.locator("*").count()) < 2000);
  });
});
