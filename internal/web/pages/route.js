// Addresses. The page is in the fragment, as in ?host=web1#/incidents/ID, so the server has one file to give for all of them.

// route is the present address, as its parts: ["incidents", "ID"]. Any other fragment is the overview, which has none.
export function route() {
  if (!location.hash.startsWith("#/")) return [];
  try {
    return location.hash.slice(2).split("/").filter(Boolean).map(decodeURIComponent);
  } catch {
    return [location.hash.slice(2)]; // a broken escape names no page
  }
}

// link is the address of a page of this host.
export const link = (...parts) => `#/${parts.map(encodeURIComponent).join("/")}`;

// linkOnHost is the address of a page of another host.
export const linkOnHost = (host, ...parts) => `?host=${encodeURIComponent(host)}${link(...parts)}`;
