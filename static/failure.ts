// Errors that the page can word in its language, although they are thrown where none is known.

/** `{}` is the next value, and `{0}` to `{9}` choose one. */
export function fill(template: string, values: unknown[]) {
  let next = 0;
  return template.replace(/{(\d?)}/g, (brace, place) => `${values[place || next++] ?? brace}`);
}

/** Its message is in English, and `Words.causeOf` says it in a lab's language. */
export function failure(template: string, ...values: unknown[]) {
  return new Error(fill(template, values), { cause: [template, ...values] });
}
