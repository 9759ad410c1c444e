// The kinds of row that a case can add to the table. A missed target is a result, and fails nothing.
import { test } from "@playwright/test";

export interface Row {
  work: string;
  figure: string;
  other?: string;
  ratio?: string;
  target?: string;
  isMet?: boolean;
}

const number = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 }).format;
export const count = new Intl.NumberFormat("en").format;

function add(row: Row) {
  test
    .info()
    .attachments.push({ name: "row", contentType: "application/json", body: Buffer.from(JSON.stringify(row)) });
}

/** A figure, and the most that it should be. */
export function reportFigure(work: string, value: number, unit: string, most?: number) {
  const target = most === undefined ? {} : { target: `at most ${count(most)} ${unit}`, isMet: value <= most };
  add({ work, figure: `${number(value)} ${unit}`, ...target });
}

/** Our milliseconds and the peer's, and how many times faster we should be. */
export function reportLead(work: string, ours: number, peer: number, least: number) {
  const figures = { figure: `${number(ours)} ms`, other: `${number(peer)} ms for the peer` };
  add({
    work,
    ...figures,
    ratio: number(peer / ours),
    target: `at least ${count(least)}×`,
    isMet: peer >= ours * least,
  });
}

/** The figures for a small and a large size, and how many times the first the second may be. */
export function reportGrowth(work: string, sizes: number[], [small, large]: number[], unit: string, most?: number) {
  add({
    work,
    figure: `${number(large)} ${unit} at ${count(sizes[1])}`,
    other: `${number(small)} ${unit} at ${count(sizes[0])}`,
    ratio: number(large / small),
    ...(most !== undefined && { target: `at most ${most}×`, isMet: large <= small * most }),
  });
}
