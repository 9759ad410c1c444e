// Prints the rows that the cases reported as one Markdown table, which is the table of docs/performance.md.
import type { Reporter, TestCase, TestResult } from "@playwright/test/reporter";
import type { Row } from "./report";

const HEADER = ["Work", "Figure", "Compared with", "Ratio", "Target", "Verdict"];

export default class Table implements Reporter {
  readonly #rows: string[][] = [];

  onTestEnd(test: TestCase, result: TestResult) {
    for (const { body } of result.attachments.filter(({ name }) => name === "row")) {
      const { work, figure, other, ratio, target, isMet }: Row = JSON.parse(String(body));
      const verdict = isMet ? "met" : "MISSED";
      this.#rows.push([work, figure, other ?? "", ratio ?? "", target ?? "", target ? verdict : ""]);
    }
    if (result.status !== "passed") this.#rows.push([test.title, "", "", "", "", result.status.toUpperCase()]);
  }

  onEnd() {
    const widths = HEADER.map((_, column) => Math.max(...[HEADER, ...this.#rows].map((row) => row[column].length)));
    const line = (row: string[]) => `| ${row.map((cell, column) => cell.padEnd(widths[column])).join(" | ")} |`;
    console.log(["", ...[HEADER, widths.map((width) => "-".repeat(width)), ...this.#rows].map(line)].join("\n"));
  }
}
