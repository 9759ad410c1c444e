// Traces a part of the page, as it is laid out, into plain SVG shapes and text that slide programs can read.

const SVG = "http://www.w3.org/2000/svg";
const LEFT_OUT = ".commands, .ghosts, .dots, input, select";
const MARGIN = 8;

type Attributes = Record<string, string | number>;
type Box = { x: number; y: number; width: number; height: number };

function add(parent: Element, name: string, attributes: Attributes) {
  const shape = parent.appendChild(document.createElementNS(SVG, name));
  for (const [key, value] of Object.entries(attributes)) {
    shape.setAttribute(key, String(typeof value === "number" ? Math.round(value * 100) / 100 : value));
  }
  return shape;
}

const swatch = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });

/** Slide programs know none of CSS's newer ways to write a colour, so it is painted and read back. */
function paint(property: "fill" | "stroke", colour: string): Attributes {
  if (!swatch || colour === "none") return { [property]: "none" };
  swatch.clearRect(0, 0, 1, 1);
  swatch.fillStyle = colour;
  swatch.fillRect(0, 0, 1, 1);
  const [red, green, blue, alpha] = swatch.getImageData(0, 0, 1, 1).data;
  if (!alpha) return { [property]: "none" };
  return { [property]: `rgb(${red},${green},${blue})`, ...(alpha < 255 && { [`${property}-opacity`]: alpha / 255 }) };
}

function length(value: string, whole: number) {
  return Number.parseFloat(value) * (value.endsWith("%") ? whole / 100 : 1);
}

function traceBox(parent: Element, { x, y, width, height }: Box, style: CSSStyleDeclaration) {
  const fill = paint("fill", style.backgroundColor);
  if (style.clipPath.startsWith("polygon")) {
    // The box of a turned icon is larger than the icon.
    const [across, down] = [length(style.width, 0), length(style.height, 0)];
    const corners = [...style.clipPath.matchAll(/([\d.]+(?:%|px)) ([\d.]+(?:%|px))/g)];
    const points = corners
      .map(([, x = "", y = ""]) => [length(x, across) - across / 2, length(y, down) - down / 2])
      .join(" ");
    const transform = `translate(${x + width / 2} ${y + height / 2}) rotate(${length(style.rotate, 0) || 0})`;
    return add(parent, "polygon", { points, transform, "fill-rule": "evenodd", ...fill });
  }
  const ring = style.boxShadow.match(/^(.*\)) 0px 0px 0px ([\d.]+)px inset$/);
  const line = ring ? Number(ring[2]) : length(style.borderTopWidth, 0);
  const stroke = paint("stroke", line ? (ring?.[1] ?? style.borderTopColor) : "none");
  if (fill.fill === "none" && stroke.stroke === "none") return;
  const inset = line / 2 + (ring ? length(style.borderLeftWidth, 0) : 0);
  const dashes = { dashed: "5 3", dotted: "2 2" }[style.borderTopStyle];
  add(parent, "rect", {
    x: x + inset,
    y: y + line / 2,
    width: Math.max(0, width - 2 * inset),
    height: Math.max(0, height - line),
    rx: Math.min(length(style.borderTopLeftRadius, width), height / 2),
    ...fill,
    ...(line && { ...stroke, "stroke-width": line }),
    ...(dashes && { "stroke-dasharray": dashes }),
  });
}

/** One `text` for each line that the browser has broken the node into. */
function traceText(parent: Element, node: Text, style: CSSStyleDeclaration) {
  const lines: { box: DOMRect; text: string }[] = [];
  const range = new Range();
  for (const { 0: word, index } of node.data.matchAll(/\s*[^\s-]+-?|\s*-/g)) {
    range.setStart(node, index + word.length - word.trimStart().length);
    range.setEnd(node, index + word.length);
    const box = range.getBoundingClientRect();
    const last = lines.at(-1);
    if (last?.box.y === box.y) last.text += word;
    else if (box.width) lines.push({ box, text: word.trimStart() });
  }
  for (const { box, text } of lines) {
    add(parent, "text", {
      x: box.x,
      y: box.y + box.height * 0.79,
      "font-family": style.fontFamily,
      "font-size": length(style.fontSize, 0),
      "font-weight": Number(style.fontWeight) > 500 ? "bold" : "normal",
      ...(style.letterSpacing !== "normal" && { "letter-spacing": length(style.letterSpacing, 0) }),
      ...paint("fill", style.color),
    }).textContent = style.textTransform === "uppercase" ? text.toUpperCase() : text;
  }
}

/** Bakes the page's stretching into the numbers, because it would stretch the strokes too. */
function tracePath(parent: Element, path: SVGPathElement, style: CSSStyleDeclaration) {
  const { a, d, e, f } = path.getScreenCTM() ?? new DOMMatrix();
  const data = (path.getAttribute("d") ?? "").replace(/([MLCHV])([^A-Z]+)/g, (_, command, numbers: string) => {
    const place = (value: string, index: number) => (command === "V" || index % 2 ? +value * d + f : +value * a + e);
    return command + numbers.split(" ").map((value, index) => place(value, index).toFixed(2));
  });
  add(parent, "path", {
    d: data,
    ...paint("fill", style.fill),
    ...paint("stroke", style.stroke),
    "stroke-width": length(style.strokeWidth, 0),
    "stroke-dasharray": style.strokeDasharray.replaceAll("px", ""),
  });
}

function trace(parent: Element, element: Element, clips: Element) {
  const style = getComputedStyle(element);
  if (element.matches(LEFT_OUT) || !(element.checkVisibility() || style.display === "contents")) return;
  if (element instanceof SVGPathElement) return tracePath(parent, element, style);
  const { x, y, width, height } = element.getBoundingClientRect();
  traceBox(parent, { x, y, width, height }, style);
  let group = parent;
  if (style.overflowX !== "visible" && element.scrollWidth > element.clientWidth) {
    const id = `clip-${clips.childElementCount}`;
    add(add(clips, "clipPath", { id }), "rect", { x, y, width, height });
    group = add(parent, "g", { "clip-path": `url(#${id})` });
  }
  for (const child of element.childNodes) {
    if (child instanceof Element) trace(group, child, clips);
    else if (child instanceof Text) traceText(group, child, style);
  }
  for (const extra of ["::before", "::after"].map((name) => getComputedStyle(element, name))) {
    if (extra.content === "none") continue;
    const [left, top, width, height] = [extra.left, extra.top, extra.width, extra.height].map((size) =>
      length(size, 0),
    );
    traceBox(group, { x: x + (left || 0), y: y + (top || 0), width: width || 0, height: height || 0 }, extra);
  }
}

export function pictureOf(element: Element) {
  for (const animation of element.getAnimations({ subtree: true })) {
    if (animation.effect?.getComputedTiming().endTime !== Infinity) animation.finish();
  }
  const box = element.getBoundingClientRect();
  const [width, height] = [Math.ceil(box.width) + 2 * MARGIN, Math.ceil(box.height) + 2 * MARGIN];
  const picture = add(document.createElement("div"), "svg", { width, height, viewBox: `0 0 ${width} ${height}` });
  const panel = element.closest(":is(.lab, .panels) > *") ?? element;
  add(picture, "rect", { width, height, ...paint("fill", getComputedStyle(panel).backgroundColor) });
  const clips = add(picture, "defs", {});
  trace(add(picture, "g", { transform: `translate(${MARGIN - box.x} ${MARGIN - box.y})` }), element, clips);
  return new XMLSerializer().serializeToString(picture);
}
