import { clock } from "./dom.js";

// The token goes in a header and never in a cookie, which browsers would also send to every other port of this host.
export const session = { token: null, role: null, name: null, host: new URLSearchParams(location.search).get("host") };

export const isSupervisor = () => session.role === "supervisor";

// The session's events: "refused" when the server does not know its token.
export const sessionEvents = new EventTarget();

// onHost is a path of the host that the page shows.
export const onHost = (path, parameters) => withQuery(path, { ...parameters, host: session.host });

// withQuery adds those parameters to a path that have a value.
export function withQuery(path, parameters) {
  const query = new URLSearchParams(Object.entries(parameters).filter(([, value]) => value != null && value !== ""));
  return query.size > 0 ? `${path}?${query}` : path;
}

async function request(method, path, body, signal) {
  const headers = { Authorization: `Bearer ${session.token}` };
  const response = await fetch(path, { method, headers, signal, body: body && JSON.stringify(body) }).catch(() => {
    throw new Error("Guardian cannot be reached.");
  });
  if (!response.ok) {
    const problem = await response.json().catch(() => ({ error: `The server answered ${response.status}.` }));
    if (response.status === 401) sessionEvents.dispatchEvent(new CustomEvent("refused", { detail: problem.error }));
    throw Object.assign(new Error(problem.error), { status: response.status });
  }
  return response;
}

export const get = async (path) => (await request("GET", path, undefined, AbortSignal.timeout(70000))).json();
export const getFile = async (path) => (await request("GET", path)).blob();
export const post = async (path, body) => (await request("POST", path, body)).json();
export const call = (tool, args) => post(`api/tools/${tool}`, args);
export const callOnHost = (tool, args) => post(onHost(`api/tools/${tool}`), args);

// follow reads events until the token is refused, and connects again whenever the stream breaks or falls silent.
export async function follow(handlers) {
  const silence = 40000; // the server writes at least every 15 seconds
  for (let wait = 500; ; wait = Math.min(wait * 2, 5000)) {
    const abort = new AbortController();
    let watchdog = setTimeout(() => abort.abort(), 10000);
    try {
      const response = await request("GET", onHost("events"), undefined, abort.signal);
      const skew = Date.parse(response.headers.get("Date")) + 500 - Date.now();
      clock.skew = Math.abs(skew) > 2000 ? skew : 0; // the header is to the second
      const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
      for (let rest = "", chunk; !(chunk = await reader.read()).done; wait = 250) {
        clearTimeout(watchdog);
        watchdog = setTimeout(() => abort.abort(), silence);
        const frames = (rest + chunk.value).split("\n\n");
        rest = frames.pop();
        for (const frame of frames) {
          const [, event, data] = frame.match(/^event: (\w+)\ndata: (.*)$/s) ?? [];
          if (event) handlers[event]?.(JSON.parse(data));
        }
      }
    } catch (error) {
      if ([401, 403, 404].includes(error.status)) throw error;
    } finally {
      clearTimeout(watchdog);
      abort.abort();
    }
    handlers.lost();
    await new Promise((resume) => setTimeout(resume, wait));
  }
}
