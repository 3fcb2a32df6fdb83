// The controls of lists: search, paging, and a choice of period.
import { h, redraw, remembered } from "./dom.js";
import { load, loaded, reload } from "./load.js";

// choice is a row of buttons of which one is pressed. The browser remembers which.
export function choice(key, label, options) {
  let chosen = options.includes(remembered(key)) ? remembered(key) : options[0];
  const button = (option) => h("button", {
    type: "button", "data-key": `${key} ${option}`, "aria-pressed": String(option === chosen),
    onclick() {
      chosen = remembered(key, option);
      redraw();
    },
  }, option);
  return { value: () => chosen, buttons: () => h("div.segments", { role: "group", "aria-label": label }, options.map(button)) };
}

let typing;

// searchBox calls onSearch with its text when the typing pauses.
export const searchBox = (label, value, onSearch) => h("input.search", {
  type: "search", "aria-label": label, placeholder: label, defaultValue: value, maxlength: 200,
  oninput({ target }) {
    clearTimeout(typing);
    typing = setTimeout(() => onSearch(target.value.trim()), 200);
  },
});

// pagedList is a list, newest first, that the server searches and pages.
// read gets {search, cursor, limit}, and gives {items, next, total}: next is the cursor of the page after, and the total may be missing.
export function pagedList({ key, limit, read, none }) {
  let query = { search: "", cursors: [] }; // a cursor for each page that has been passed

  function change(changes) {
    query = { ...query, ...changes };
    reload();
  }

  async function readPage() {
    const asked = query;
    return { asked, ...(await read({ search: asked.search, cursor: asked.cursors.at(-1), limit })) };
  }

  // These are never disabled outright, since that would drop the focus.
  const turn = (label, cursors) => h("button.small", {
    type: "button", "data-key": label.toLowerCase(), "aria-disabled": String(!cursors), onclick: () => cursors && change({ cursors }),
  }, label);

  function pager({ asked: { cursors }, items, next, total }) {
    const first = cursors.length * limit + 1, last = first + items.length - 1;
    return h("div.pager",
      h("span.muted", { role: "status" }, `${first} to ${last}`, next ? (total ? ` of ${total}` : ", and there are more") : ` of ${last}`),
      (next || cursors.length > 0) && h("div.controls",
        turn("Newer", cursors.length > 0 && cursors.slice(0, -1)),
        turn("Older", next && [...cursors, next])));
  }

  function page(data, row) {
    if (data.items.length > 0 || data.asked.cursors.length > 0) return [h("div", data.items.map(row)), pager(data)];
    return h("p.empty", data.asked.search ? `Nothing matches “${data.asked.search}”.` : none);
  }

  return {
    search: (label) => searchBox(label, query.search, (search) => change({ search, cursors: [] })),
    rows(version, row) {
      const { data, error } = load(key, version, readPage);
      // The rows of an earlier search are no answer to one that has failed.
      return loaded({ data: error && data?.asked !== query ? undefined : data, error }, (shown) => page(shown, row));
    },
  };
}
