// Turns each recorded trace on the page into a player. Without this script every frame is still
// there, in a <details>. Frames hold other people's text, so nothing here writes HTML.
(() => {
  "use strict";

  const STEP_MILLISECONDS = 1600;
  const BOTH = "both";
  const JSON_TOKEN = /("(?:[^"\\]|\\.)*")(:)?|[^\s"[\]{},]+/g;

  function make(tag, className, ...children) {
    const element = document.createElement(tag);
    if (className) element.className = className;
    element.append(...children);
    return element;
  }

  function button(className, onClick, ...children) {
    const element = make("button", className, ...children);
    element.type = "button";
    element.addEventListener("click", onClick);
    return element;
  }

  function colouredLine(text) {
    const line = make("span", "trace-line");
    line.style.setProperty("--indent", `${text.search(/\S/) + 2}ch`);
    let end = 0;
    for (const match of text.matchAll(JSON_TOKEN)) {
      const [whole, string, colon] = match;
      const token = string ?? whole;
      const kind = colon ? "key" : string ? "string" : "literal";
      line.append(text.slice(end, match.index), make("span", `trace-${kind}`, token));
      end = match.index + token.length;
    }
    line.append(`${text.slice(end)}\n`);
    return line;
  }

  // One era's diagram, with its buttons and its inspector. Returns the function that pauses it.
  function player(era) {
    const list = era.querySelector(".trace-steps");
    const steps = [...list.querySelectorAll(".trace-step")].map((row, index) => {
      const body = row.querySelector(".trace-body");
      const arrow = button("", () => go(index), ...row.querySelector("summary").childNodes);
      row.replaceChildren(arrow);
      return { row, arrow, body };
    });
    if (!steps.length) return () => {};
    const last = steps.length - 1;
    const frameCount = steps.filter(({ row }) => row.dataset.kind !== "aside").length;
    let current = 0;
    let timer = null;

    const back = button("", () => go(current - 1), "Back");
    const play = button("trace-play", () => (timer ? pause() : start()), "Play");
    const next = button("", () => go(current + 1), "Next");
    const position = make("span", "trace-position");
    const controls = make("div", "trace-controls", back, play, next, position);
    const summary = make("div", "trace-summary");
    const inspector = make("div", "trace-inspector", summary);
    summary.setAttribute("aria-live", "polite");
    era.append(controls, inspector);

    function inspect({ row, arrow, body }) {
      const label = make("b", "", arrow.querySelector("b").textContent);
      const route = make("span", "", `${row.dataset.from} → ${row.dataset.to}`);
      const title = make("div", "trace-step trace-title", label, route);
      Object.assign(title.dataset, row.dataset);
      summary.replaceChildren(title, body.querySelector("p").cloneNode(true));

      const text = body.querySelector("pre")?.textContent ?? "";
      const isFrame = row.dataset.kind !== "aside";
      const content = make("pre", "", ...(isFrame ? text.split("\n").map(colouredLine) : [text]));
      content.tabIndex = 0; // So that the keyboard can scroll it.
      inspector.querySelector("pre")?.remove();
      inspector.append(content);
    }

    function show(index) {
      current = Math.max(0, Math.min(index, last));
      steps.forEach(({ row, arrow }, each) => {
        row.classList.toggle("trace-ahead", each > current);
        arrow.tabIndex = each === current ? 0 : -1;
        arrow.ariaCurrent = each === current ? "step" : null;
      });
      const { row, arrow } = steps[current];
      const number = arrow.querySelector(".trace-number").textContent;
      position.textContent = number ? `Frame ${number} of ${frameCount}` : "Outside MCP";
      back.ariaDisabled = current === 0;
      next.ariaDisabled = current === last;
      inspect(steps[current]);
      // Not scrollIntoView, which would move the page as well.
      const margin = row.offsetHeight * 1.5;
      const lowest = row.offsetTop + row.offsetHeight + margin - list.clientHeight;
      list.scrollTop = Math.max(lowest, Math.min(list.scrollTop, row.offsetTop - margin));
    }

    function go(index) {
      pause();
      show(index);
    }

    function start() {
      if (current === last) show(0);
      timer = setInterval(() => {
        show(current + 1);
        if (current === last) pause();
      }, STEP_MILLISECONDS);
      play.textContent = "Pause";
      era.classList.add("trace-playing");
    }

    function pause() {
      clearInterval(timer);
      timer = null;
      play.textContent = "Play";
      era.classList.remove("trace-playing");
    }

    function onKey(event) {
      const moves = { ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1, Home: -last, End: last };
      if (!(event.key in moves) || event.altKey || event.ctrlKey || event.metaKey) return;
      event.preventDefault();
      go(current + moves[event.key]);
      if (event.currentTarget === list) steps[current].arrow.focus({ preventScroll: true });
    }

    list.addEventListener("keydown", onKey);
    controls.addEventListener("keydown", onKey);
    show(0);
    return pause;
  }

  // Returns the function that shows one era, or both.
  function viewer(trace, onChoice) {
    const eras = [...trace.querySelectorAll(".trace-era")];
    const pauses = eras.map(player);
    const choices = new Map();
    const offer = (name, ...label) => choices.set(name, button("", () => onChoice(name), ...label));
    for (const { dataset } of eras) offer(dataset.era, dataset.name, " ", make("small", "", dataset.era));
    if (eras.length > 1) {
      offer(BOTH, "Side by side");
      const bar = make("div", "trace-switch", ...choices.values());
      bar.role = "group";
      bar.ariaLabel = "Protocol era";
      trace.prepend(bar);
    }
    trace.classList.add("trace-live");

    return (wanted) => {
      const chosen = choices.has(wanted) ? wanted : eras[0]?.dataset.era;
      pauses.forEach((pause) => pause());
      for (const era of eras) era.hidden = chosen !== BOTH && chosen !== era.dataset.era;
      for (const [name, choice] of choices) choice.ariaPressed = name === chosen;
      trace.querySelector(".trace-eras").classList.toggle("trace-single", chosen !== BOTH);
    };
  }

  // The trace lab shows one case at a time. The address names it, so links and Back work.
  function casePicker(cases) {
    const headings = cases.map((each) => each.querySelector("h2"));
    const links = headings.map((heading) => {
      const link = make("a", "", heading.firstChild.textContent);
      link.href = `#${heading.id}`;
      link.addEventListener("click", (event) => {
        event.preventDefault(); // Following it would scroll the picker out of sight.
        history.pushState(null, "", link.href);
        pick();
      });
      return link;
    });
    const picker = make("nav", "trace-picker", ...links);
    picker.ariaLabel = "Cases";
    cases[0].before(picker);
    let chosen = 0;

    function pick() {
      const named = links.findIndex((link) => link.hash === location.hash);
      if (named >= 0 || !location.hash) chosen = Math.max(named, 0);
      cases.forEach((each, index) => (each.hidden = index !== chosen));
      links.forEach((link, index) => (link.ariaCurrent = index === chosen ? "true" : null));
    }

    addEventListener("hashchange", pick);
    pick();
  }

  const page = document.querySelector(".trace-page");
  page?.classList.toggle("dark", matchMedia("(prefers-color-scheme: dark)").matches);

  // The era holds for the whole page, so it stays as you go from case to case.
  const showEra = (name) => viewers.forEach((show) => show(name));
  const viewers = [...document.querySelectorAll(".trace")].map((trace) => viewer(trace, showEra));
  showEra();

  const cases = [...document.querySelectorAll(".trace-case")];
  if (cases.length) casePicker(cases);
})();
