// Gives a tutorial's code blocks buttons that drive one lab, which then docks whenever it is scrolled away.
import type { Block } from "../bridge";
import type { Words } from "../words";
import { blocksIn, readBlock } from "./blocks";

/** With less of it on screen than this, the lab docks. */
const ENOUGH_IN_VIEW = 0.6;

const sheet = new CSSStyleSheet();
sheet.replaceSync(TUTORIAL_STYLES);

export interface Tutorial {
  element: HTMLElement;
  /** What leaves the element's place to dock. */
  box: HTMLElement;
  words: Words;
  run(block: Block): void;
  /** Called when the lab docks or leaves the dock. */
  onDock(): void;
  signal: AbortSignal;
}

/** `selector` matches code blocks, or elements around them. */
export function addRunButtons(selector: string, tutorial: Tutorial) {
  const { words, run, signal } = tutorial;
  if (signal.aborted) return;
  const keepInView = dock(tutorial);
  const matches = [...document.querySelectorAll(selector)];
  for (const pre of new Set(matches.flatMap((match) => match.closest("pre") ?? blocksIn(match)))) {
    const block = readBlock(pre);
    if (!block || block[0] === "file" || pre.closest("rollout-lab, [data-no-run]")) continue;
    const button = addButton(pre, block[0] === "script" ? words.say("Run") : words.say("Apply"), signal);
    button.addEventListener("click", () => {
      keepInView();
      if (tutorial.box.popover) button.scrollIntoView({ block: "nearest" });
      run(readBlock(pre) ?? block);
    });
  }
}

/** The button straddles the block's lower edge and takes no room, so nothing on the page moves. */
function addButton(pre: Element, textContent: string, signal: AbortSignal) {
  const holder = Object.assign(document.createElement("div"), { className: "rollout-lab-run" });
  const button = Object.assign(document.createElement("button"), { textContent, type: "button", part: "button" });
  const shadow = holder.attachShadow({ mode: "open" });
  shadow.adoptedStyleSheets = [sheet];
  shadow.append(button);
  pre.after(holder);
  holder.style.setProperty("--gap", getComputedStyle(pre).marginBottom);
  signal.addEventListener("abort", () => holder.remove());
  return button;
}

/** Gives a function that turns docking on, until the reader closes the dock. */
function dock({ element, box, words, onDock, signal }: Tutorial) {
  const close = Object.assign(document.createElement("button"), {
    className: "undock",
    textContent: words.say("Hide"),
  });
  // It lets the end of the page scroll clear of the dock.
  const spacer = document.createElement("div");
  spacer.style.cssText = "flex: none; height: 50vh";
  let [isWanted, isInView] = [false, true];
  const update = () => {
    if (isWanted) document.body.append(spacer);
    else spacer.remove();
    const docks = isWanted && !isInView;
    if (docks === (box.popover !== null)) return;
    // The top layer is out of reach of the page's transforms and stacking.
    box.popover = docks ? "manual" : null;
    if (docks) box.showPopover();
    if (docks) box.append(close);
    else close.remove();
    onDock();
  };
  const want = (value: boolean) => {
    isWanted = value;
    update();
  };
  const see = (entries: IntersectionObserverEntry[]) => {
    for (const { intersectionRect, boundingClientRect } of entries) {
      isInView = intersectionRect.height >= ENOUGH_IN_VIEW * Math.min(boundingClientRect.height, innerHeight);
    }
    update();
  };
  const observer = new IntersectionObserver(see, { threshold: Array.from({ length: 21 }, (_, step) => step / 20) });
  observer.observe(element);
  const adopted = element.shadowRoot?.adoptedStyleSheets;
  if (!adopted?.includes(sheet)) adopted?.push(sheet);
  close.addEventListener("click", () => want(false));
  signal.addEventListener("abort", () => {
    observer.disconnect();
    want(false);
  });
  return () => want(true);
}
