// The report and the reference as a reader meets them, in a window of 1,280 pixels and on a phone.

import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import path from "node:path";
import { after, describe, it } from "node:test";
import { pathToFileURL } from "node:url";
import { chromium, type Page } from "playwright-core";
import { eventually, Home, strict } from "./setting.ts";

const sizes = { laptop: { width: 1280, height: 720 }, phone: { width: 375, height: 667 } };
const steps = Array.from({ length: 40 }, (_, step) => `Step${String(step)} = total + ${String(step)}`);
const till = `has total Number
${steps.join("\n")}
Discount(membershipYears Number, isFirstPurchaseOfTheYear Boolean) Number
${[1, 2, 3, 4, 5, 6].map((years) => `\tTill(200).Discount(${String(years)}, false) is 20`).join("\n")}
\ttotal > 100 and (membershipYears > 0 or isFirstPurchaseOfTheYear) then total / 10 else total * 0
`;

const home = new Home();
writeFileSync(path.join(home.project, "Till.strict"), till);
writeFileSync(path.join(home.project, "Torn.strict"), "has size Number\nHalf(( Number\n\t1\n");
const browser = await chromium.launch({
  executablePath: execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim(),
  args: ["--disable-background-networking", "--disable-gpu", "--host-resolver-rules=MAP * ~NOTFOUND"],
});
after(() => browser.close());

/** Opens the page that the command writes. */
async function open(size: keyof typeof sizes, ...command: string[]): Promise<Page> {
  const file = home.file(`${command.join("-")}.html`);
  spawnSync(strict, [...command, "--html", file], { cwd: home.project, env: home.environment });
  const page = await browser.newPage({ viewport: sizes[size] });
  await page.goto(pathToFileURL(file).href);
  return page;
}

/** The texts of the elements that reach past the window's right edge. */
function cutOff(page: Page, selector: string): Promise<(string | null)[]> {
  return page.locator(selector).evaluateAll((all) =>
    all.filter((each) => each.getBoundingClientRect().right > document.documentElement.clientWidth).map((each) => each.textContent));
}

async function assertPageDownScrolls(page: Page): Promise<void> {
  await page.keyboard.press("PageDown");
  await eventually(async () => {
    assert.ok(await page.evaluate(() => scrollY) > 100);
  });
}

describe("the report", () => {
  it("marks survivors in the tree and at their lines", async () => {
    const page = await open("laptop", "test", "Till.strict", "mutants");
    for (const row of [page.locator("nav summary"), page.locator("nav a.row", { hasText: "Discount" })]) {
      assert.match(await row.locator(".bad").innerText(), /^▲ \d+$/);
    }
    assert.equal(await page.locator("#t0-49.survived td").nth(1).innerText(), "▲");
  });

  for (const size of ["laptop", "phone"] as const) {
    it(`shows all of the code and keeps each time on one line, on a ${size}`, async () => {
      for (const mode of ["values", "lines"]) {
        const page = await open(size, "test", "Till.strict", mode);
        assert.deepEqual(await cutOff(page, "main td, nav .row > *"), []);
        const heights = await page.locator(".timed .note:has(.heat)").evaluateAll((all) =>
          all.map((note) => {
            const range = document.createRange();
            range.selectNodeContents(note);
            return range.getBoundingClientRect().height;
          }));
        assert.equal(heights.length, mode === "lines" ? 1 : 0);
        assert.deepEqual(heights.filter((height) => height > 30), []);
      }
    });

    it(`opens the tests of the last line within the window, on a ${size}`, async () => {
      const page = await open(size, "test", "Till.strict");
      await assertPageDownScrolls(page);
      await page.locator("#t0-49 summary").click();
      await eventually(async () => {
        const box = await page.locator("#t0-49 ul").boundingBox();
        assert.ok(box && box.x >= 0 && box.y >= 0 && box.y + box.height <= sizes[size].height, JSON.stringify(box));
      });
    });
  }
});

describe("the reference", () => {
  it("finds all overloads of a method by the note of the first", async () => {
    const page = await open("laptop", "doc");
    const overloaded = page.locator("article:has(p):has(+ article[id*='-']:not(:has(p)))");
    const names = await overloaded.evaluateAll((all) =>
      all.filter((each) => each.dataset.name === (each.nextElementSibling as HTMLElement).dataset.name).map((each) => each.id));
    const first = page.locator(`[id="${String(names[0])}"]`);
    await page.getByRole("searchbox").fill(await first.locator("p").innerText());
    assert.ok(await first.locator("xpath=following-sibling::article[1]").isVisible());
    assert.ok(await page.locator("#Till").isHidden());
  });

  it("scrolls by keys, also after a search", async () => {
    await assertPageDownScrolls(await open("laptop", "doc"));
    const page = await open("laptop", "doc");
    await page.getByRole("searchbox").fill("list");
    await assertPageDownScrolls(page);
  });

  it("lists the types on a phone", async () => {
    const page = await open("phone", "doc");
    await page.locator("nav").getByRole("link", { name: "Text", exact: true }).click();
    await page.getByRole("link", { name: "Types", exact: true }).click();
    const box = await page.locator("nav").getByRole("link", { name: "Till" }).boundingBox();
    assert.ok(box && box.y > 0 && box.y < sizes.phone.height, JSON.stringify(box));
    assert.deepEqual(await cutOff(page, "header > *, main h3, main pre"), []);
  });

  it("warns of a type that does not parse", async () => {
    const page = await open("laptop", "doc");
    assert.match(await page.locator("#Torn .warning").innerText(), /line 2 does not parse/);
    assert.deepEqual(await page.locator("nav .broken").allInnerTexts(), ["Torn"]);
  });
});
