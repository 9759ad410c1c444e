// These run in the page, and tell what it loaded before its first pod.

export function markFirstPod() {
  const attachShadow = Element.prototype.attachShadow;
  Element.prototype.attachShadow = function (options) {
    const root = attachShadow.call(this, options);
    const mark = () => root.querySelector("[data-pod]") && performance.mark("pod");
    new MutationObserver(mark).observe(root, { subtree: true, childList: true });
    return root;
  };
}

/** Every request that the page has made, by the browser's own account. */
export function measureLoads() {
  const [pod] = performance.getEntriesByName("pod");
  const loads = [...performance.getEntriesByType("navigation"), ...performance.getEntriesByType("resource")];
  const files = (loads as PerformanceResourceTiming[]).map((load) => ({
    name: load.name.split("/").pop() || "index.html",
    kib: load.encodedBodySize / 1024,
    isEarly: load.startTime < pod.startTime,
  }));
  return { files, milliseconds: pod.startTime };
}
