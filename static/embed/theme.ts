// Follows the host page's dark mode, whatever switches it, by the colour of the text around the lab.

/**
 * The probe inherits that colour and has a transition on it (see styles/frame.css), so it tells of each change.
 * A page that chooses no colours leaves the choice to the system.
 */
export function followPageTheme(shadow: ShadowRoot) {
  if (shadow.host.matches("[standalone], [framed]")) return;
  const [probe, frame] = shadow.children as unknown as [HTMLElement, HTMLElement];
  // Mixing gives any colour in one notation.
  const [red = 0, green = 0, blue = 0] =
    getComputedStyle(probe)
      .outlineColor.match(/[\d.]+/g)
      ?.map(Number) ?? [];
  const lightness = 0.3 * red + 0.6 * green + 0.1 * blue;
  const choosesColours = (element: Element) => {
    const { backgroundColor, colorScheme } = getComputedStyle(element);
    return backgroundColor !== "rgba(0, 0, 0, 0)" || colorScheme !== "normal";
  };
  const isLight = lightness > 0 || [document.documentElement, document.body].some(choosesColours);
  frame.dataset.page = lightness > 0.5 ? "dark" : isLight ? "light" : "";
}
