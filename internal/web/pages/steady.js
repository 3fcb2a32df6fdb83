// A button that approves or changes something works only once it has stood still for a moment. Otherwise a click or a key that was
// meant for one thing could land on another, which has just appeared there, slid there, or been uncovered.
import { $, h, busy, toast } from "./dom.js";

const stillFor = 750; // in milliseconds: longer than a double click, and than it takes to hold back a click
const subjects = new WeakMap(); // from a button to what it would act on

// From a pose to the time since which a button has had it. An element can move or change, so its own age says nothing.
let poses = new Map();
let pressedAt; // when the pointer or key that is down on such a button went down

// poseOf is all that must stay the same: what a button would do, where it is on the screen, and whether something covers it.
function poseOf(button) {
  const { x, y, width, height } = button.getBoundingClientRect();
  const uncovered = button.contains(document.elementFromPoint(x + width / 2, y + height / 2));
  return JSON.stringify([subjects.get(button), [x, y, width, height].map(Math.round), uncovered]);
}

// look notes every button's pose, and dims those that do not work yet.
function look() {
  const now = performance.now(), before = poses;
  const buttons = [...document.querySelectorAll("button.steady")].map((button) => [button, poseOf(button)]);
  poses = new Map(buttons.map(([, pose]) => [pose, before.get(pose) ?? now]));
  for (const [button, pose] of buttons) {
    const disabled = String(now - poses.get(pose) < stillFor);
    if (button.ariaDisabled !== disabled) button.ariaDisabled = disabled;
  }
}

let lookQueued = false;

// queueLook looks once, when the page has been drawn.
function queueLook() {
  if (lookQueued) return;
  lookQueued = true;
  queueMicrotask(() => {
    lookQueued = false;
    look();
  });
}

function startAfresh() {
  poses.clear();
  look();
}

// isMeant tells whether a click can have been meant for its button as that now is.
function isMeant(click) {
  look();
  const began = pressedAt ?? click.timeStamp; // a screen reader clicks without a press
  return click.detail <= 1 && began - poses.get(poseOf(click.currentTarget)) >= stillFor;
}

// steadyButton makes such a button. The key names its act and its target, so that the focus never passes from one target to the next.
// The subject is all that the person is shown of what it would do.
export function steadyButton({ style = "", type = "button", key, subject, label, work }) {
  const run = busy(work);
  return h(`button.steady.${style}`, {
    type, "data-key": key, "aria-disabled": "true",
    ref(button) {
      if (!button) return;
      subjects.set(button, [key, label, subject]);
      queueLook();
    },
    onpointerdown: (event) => (pressedAt = event.timeStamp),
    onkeydown(event) {
      if (event.key !== "Enter" && event.key !== " ") return;
      if (event.repeat) event.preventDefault(); // a key that is held down is one press
      else pressedAt = event.timeStamp;
    },
    onclick(event) {
      event.preventDefault();
      const meant = isMeant(event);
      pressedAt = undefined;
      startAfresh(); // so that no run of quick clicks gets a second one through, however long it lasts
      if (meant) run(event);
      else if (!$("toast").textContent) toast("That had only just appeared or moved, so nothing was done. Read it, and press again.");
    },
  }, label);
}

setInterval(look, 100);
document.addEventListener("visibilitychange", startAfresh);
