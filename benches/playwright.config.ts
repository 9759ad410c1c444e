import { defineConfig } from "@playwright/test";
import tests from "../playwright.config";

export default defineConfig({
  testMatch: "*.bench.ts",
  outputDir: "../test-results",
  // One Chromium runs every case, one after another.
  workers: 1,
  reporter: [["list"], ["./table.ts"]],
  timeout: 120_000,
  expect: tests.expect,
  use: tests.use,
});
