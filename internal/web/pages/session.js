// Signing in and out. A page serves one sign-in, and is loaded again for the next.
import { $, h, redraw, toast, remembered } from "./dom.js";
import { session, sessionEvents, get } from "./api.js";

const retryAfter = 2000; // in milliseconds

// signIn is how it stands: whether a token is asked for, why the last one was refused, and why the server gives no answer.
export const signIn = { asking: false, refusal: "", trouble: "" };

let leaving = false;
let onSignedIn;

const tokenIn = (text) => text.match(/gdn_\w+/)?.[0];

// startOver empties the page at once and loads it again, so no text, timer or late answer is left for the next sign-in.
// The refusal, if there is one, is what the new page tells.
export function startOver(refusal) {
  if (leaving) return;
  leaving = true;
  session.token = undefined;
  document.title = "Guardian";
  document.body.remove(); // with no element to find, nothing that is still on its way can be shown
  history.replaceState({ refusal }, "");
  location.reload();
}

export const isLeaving = () => leaving;

export function signOut() {
  remembered("token", null);
  startOver();
}

function askForToken(refusal) {
  session.token = undefined;
  Object.assign(signIn, { asking: true, refusal, trouble: "" });
  redraw();
  queueMicrotask(() => $("token")?.focus());
}

// forgetIfStored leaves any other token alone, so a dead link costs nobody a sign-in that works.
function forgetIfStored(token) {
  if (remembered("token") === token) remembered("token", null);
}

async function tryToken(token) {
  session.token = token;
  try {
    Object.assign(session, await get("api/whoami"));
  } catch (error) {
    if (error.status === 401 || error.status === 403) return refused(token, error);
    Object.assign(signIn, { asking: false, trouble: error.message });
    redraw();
    return void setTimeout(() => leaving || tryToken(token), retryAfter);
  }
  if (leaving) return;
  remembered("token", token);
  Object.assign(signIn, { asking: false, trouble: "" });
  onSignedIn();
}

function refused(token, error) {
  if (error.status === 401) forgetIfStored(token);
  const stored = remembered("token");
  if (signIn.asking || !stored || stored === token) return askForToken(`Refused: ${error.message}.`);
  toast(`The link's token was refused: ${error.message}. The token that this browser already had is used.`, true);
  return tryToken(stored);
}

function onsubmit(event) {
  event.preventDefault();
  const token = tokenIn($("token").value);
  $("token").value = "";
  if (token) tryToken(token);
  else askForToken("A token starts with gdn_.");
}

// Two tokens cannot have one name, so the command's name holds the time.
export const signInForm = () => h("form.card.login", { id: "login", onsubmit },
  h("h2", "Sign in"),
  h("p", "Open the link that ", h("code", "guardian serve"), " printed when it first started, or make a token on the server:"),
  h("pre", "guardian token create browser-$(date +%s) --role supervisor"),
  h("p.muted", "With the packaged service, write ", h("code", "sudo guardianctl"), " in place of ", h("code", "guardian"), "."),
  h("label.field", h("span", "Token"), h("input", { id: "token", type: "password", autocomplete: "current-password", required: true })),
  h("p.bad", { id: "refusal", role: "alert" }, signIn.refusal),
  h("button.primary", "Sign in"));

// startSession signs in with the link's token or the stored one, or asks for one. It calls signedIn once.
export function startSession(signedIn) {
  onSignedIn = signedIn;
  sessionEvents.addEventListener("refused", ({ detail }) => {
    if (!session.role || leaving) return; // a token that is only being tried has shown nothing yet
    forgetIfStored(session.token);
    startOver(`Refused: ${detail}.`);
  });
  addEventListener("storage", ({ key }) => { // another tab has signed in or out
    if ((key === null || key === "guardian.token") && remembered("token") !== (session.token ?? null)) startOver();
  });
  addEventListener("hashchange", () => tokenIn(location.hash) && startOver());
  addEventListener("pageshow", ({ persisted }) => persisted && startOver()); // Back has brought it from before a later sign-in

  // A link's token is in the fragment, which reaches no server or log, and is taken out of the address bar at once.
  const linked = tokenIn(location.hash), refusal = history.state?.refusal;
  history.replaceState(null, "", linked ? location.pathname + location.search : location.href);
  const token = linked ?? (refusal ? null : remembered("token"));
  if (token) tryToken(token);
  else askForToken(refusal);
}
