// The text under an element as lines, in the order in which it is seen. Each says whether it is new since the mark.
(root, isMark) => {
  const seen = (window[Symbol.for("crew_tester.seen")] ??= new WeakMap());
  const UNREAD = /^(script|style|noscript|template|textarea|select|svg)$/i;
  const lines = [];
  let line = null;
  let pictures = 0;

  function childrenOf(element, style) {
    const assigned = element.assignedNodes?.({ flatten: true }) ?? [];
    const nodes = assigned.length ? assigned : [...(element.shadowRoot ?? element).childNodes];
    if (!/flex|grid/.test(style.display)) return nodes;
    const order = (node) => (node instanceof Element ? Number(getComputedStyle(node).order) : 0);
    nodes.sort((one, other) => order(one) - order(other));
    return style.display.includes("flex") && style.flexDirection.endsWith("reverse") ? nodes.reverse() : nodes;
  }

  // A box of one pixel that cuts its content off is how text is kept for screen readers alone.
  const hides = (element, style) =>
    style.display === "none" || style.opacity === "0" ||
    (style.overflow !== "visible" && !/inline$|contents/.test(style.display) &&
      Math.min(element.offsetWidth, element.offsetHeight) <= 1 && element !== document.body);

  function addText(node, isHidden) {
    const isNew = seen.get(node) !== node.data && Boolean(node.data.trim());
    if (isMark) seen.set(node, node.data);
    if (line?.isHidden !== isHidden) lines.push((line = { text: "", isNew: false, isHidden }));
    line.text += node.data;
    line.isNew ||= isNew;
  }

  function walk(element, isHidden) {
    if (UNREAD.test(element.tagName) || element.isContentEditable) return;
    const style = getComputedStyle(element);
    const isBlock = !/^(inline|contents)$/.test(style.display) || element.tagName === "BR";
    isHidden ||= hides(element, style);
    if (/^(IMG|CANVAS|IFRAME)$/.test(element.tagName)) {
      pictures += !isHidden && !seen.has(element) && element.offsetHeight > 60;
      if (isMark) seen.set(element, "");
    }
    if (isBlock) line = null;
    for (const child of childrenOf(element, style)) {
      const isFolded = element.tagName === "DETAILS" && !element.open && child.tagName !== "SUMMARY";
      if (child instanceof Element) walk(child, isHidden || isFolded);
      else if (child instanceof Text) addText(child, isHidden || isFolded || style.visibility !== "visible");
    }
    if (isBlock) line = null;
  }

  walk(root, false);
  const tidied = lines.map((each) => ({ ...each, text: each.text.replace(/\s+/g, " ").trim() }));
  return { lines: tidied.filter(({ text }) => text), pictures };
}
