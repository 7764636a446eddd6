// Reading a page's widgets as a player sees them. Each function runs in the page.

/** The text of the widgets that is wholly on the screen, and under no dialog. */
export function visibleTexts() {
  const root = document.getElementById("tickwind-widgets")?.shadowRoot;
  const isWhole = (box) => box.width > 0 && box.left >= 0 && box.top >= 0 && box.right <= innerWidth + 1 && box.bottom <= innerHeight + 1;
  const texts = [...(root?.querySelectorAll("[data-kind=text]") ?? [])].filter((text) => !text.closest("[inert]"));
  const shown = texts.map((text) => ({ text: text.textContent, box: text.getBoundingClientRect().toJSON() }));
  return shown.filter(({ box }) => isWhole(box));
}

/** What is cut off, too small for a thumb, or on top of something else. `others` are more boxes to keep clear of. */
export function layoutFaults(others) {
  const root = document.getElementById("tickwind-widgets").shadowRoot;
  const name = (element) => element.ariaLabel ?? element.textContent;
  const all = [...root.querySelectorAll("[data-kind=text], [tabindex]")].filter((it) => !it.closest("[inert]") && it.offsetHeight > 0);
  const parts = all.filter((it) => it.dataset.kind !== "list");
  const overlap = (a, b) => Math.min(a.right, b.right) - Math.max(a.left, b.left) > 1 && Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 1;
  const isWithin = (a, b) => a.left >= b.left - 1 && a.top >= b.top - 1 && a.right <= b.right + 1 && a.bottom <= b.bottom + 1;
  return parts.flatMap((part, at) => {
    const [box, faults] = [part.getBoundingClientRect(), []];
    for (let outer = part.parentElement; outer; outer = outer.parentElement) {
      if (outer.style.overflow && !isWithin(box, outer.getBoundingClientRect())) faults.push("is cut off");
    }
    if (!isWithin(box, { left: 0, top: 0, right: innerWidth, bottom: innerHeight })) faults.push("is off the screen");
    if (part.dataset.kind === "text" && part.scrollWidth > part.clientWidth + 1) faults.push("is cut short");
    if (part.tabIndex === 0 && Math.min(box.width, box.height) < 43) faults.push("is too small");
    for (const other of parts.slice(0, at).filter((it) => !it.contains(part))) {
      if (overlap(box, other.getBoundingClientRect())) faults.push(`overlaps ${name(other)}`);
    }
    if (others.some((other) => overlap(box, other))) faults.push("overlaps a touch control");
    return faults.map((fault) => `${name(part)} ${fault}`);
  });
}

export function frames(count) {
  return new Promise((done) => {
    const next = () => (count-- > 0 ? requestAnimationFrame(next) : done());
    next();
  });
}
