// A ranked list with filters. Only a page of it is drawn, and an item's body only once it is opened.

const PAGE = 25;
const OPEN_ALL_UP_TO = 5;
const chosen = { search: "", shown: PAGE, opened: null, filters: {} };

/**
 * filters(): {name: [[value, label], ...]}; keeps(item, filters); haystack(item): what is searched;
 * summary(item) and body(item, filters): nodes.
 */
function browser({ items, total, filters, keeps, haystack, summary, body }) {
  const list = h("div.items");
  const status = h("p.muted", { role: "status" });
  const more = h("button.more", { onclick: showMore }, t("list.more"));
  let kept = [];

  function item(one) {
    const node = h("details", { open: chosen.opened.has(one) }, h("summary", summary(one)));
    node.build = () => node.children.length > 1 || fill(node, {}, [body(one, chosen.filters)]);
    node.addEventListener("toggle", () => {
      if (node.classList.contains("for-print")) return;
      chosen.opened[node.open ? "add" : "delete"](one);
      if (node.open) node.build();
    });
    if (node.open) node.build();
    return node;
  }

  function extend() {
    list.append(...kept.slice(list.children.length, chosen.shown).map(item));
    more.hidden = kept.length <= chosen.shown;
    status.textContent = t("list.count", { shown: list.children.length, kept: kept.length });
  }

  function showMore() {
    const next = list.children.length;
    chosen.shown += 4 * PAGE;
    extend();
    list.children[next].firstChild.focus();
  }

  function refresh(among = items) {
    const wanted = fold(chosen.search.trim());
    kept = among.filter(
      (one) => keeps(one, chosen.filters) && (!wanted || (one.folded ??= fold(haystack(one))).includes(wanted)),
    );
    chosen.opened ??= new Set(kept.slice(0, kept.length <= OPEN_ALL_UP_TO ? undefined : 1));
    list.replaceChildren();
    extend();
  }

  function choose(search, picked, among = items) {
    Object.assign(chosen, { search, filters: picked, shown: PAGE });
    refresh(among);
  }

  const oninput = (event) => choose(event.target.value, chosen.filters);
  const search = h("input", { id: "search", type: "search", autocomplete: "off", spellcheck: "false", oninput });
  const selects = Object.entries(filters())
    .filter(([, options]) => options.length)
    .map(([name, options]) => {
      const onchange = (event) => choose(chosen.search, { ...chosen.filters, [name]: event.target.value });
      const all = [["", t("list.all")], ...options].map(([value, label]) => h("option", { value }, label));
      return h("select", { id: `filter-${name}`, name, onchange }, all);
    });

  function showChoices() {
    search.value = chosen.search;
    for (const select of selects) select.value = chosen.filters[select.name] ?? "";
  }

  /** For links from elsewhere on the page: sets the filters, and lists the given items, opened, or else all that match. */
  browser.show = (text, picked, opened) => {
    chosen.opened = opened?.length ? new Set(opened) : null;
    // A filter that has no control could not be cleared again.
    const usable = Object.entries(picked).filter(([name]) => selects.some((select) => select.name === name));
    choose(text, Object.fromEntries(usable), opened?.length ? opened : items);
    showChoices();
    (list.querySelector("[open] > summary") ?? search).focus({ preventScroll: true });
    list.closest("section").scrollIntoView();
  };

  // On paper nothing can be opened, so each listed item shows its findings.
  window.onbeforeprint = () => {
    for (const node of list.querySelectorAll(":scope > :not([open])")) {
      node.classList.add("for-print");
      node.build();
      node.open = true;
    }
  };
  window.onafterprint = () => {
    for (const node of list.querySelectorAll(".for-print")) {
      node.open = false;
      node.classList.remove("for-print");
    }
  };

  refresh();
  showChoices();
  return [
    total > items.length && h("p.note", t("list.cut", { listed: items.length, total })),
    h(
      "div.filters",
      h("label", t("list.search"), search),
      selects.map((select) => h("label", t(`filter.${select.name}`), select)),
    ),
    status,
    list,
    more,
  ];
}

const fold = (text) =>
  text
    .normalize("NFD")
    .replace(/[\u0300-\u036f]/g, "")
    .toLowerCase();

/** The options of a filter on a value that every item has; none if all have the same. */
function choices(values, label = (value) => value) {
  const distinct = [...new Set(values)].sort();
  return distinct.length > 1 ? distinct.filter(Boolean).map((value) => [value, label(value)]) : [];
}

const link = (label, onclick) => h("button.link", { onclick }, label);
