// Calls the JSON API. The token is kept by origin: a cookie would go to every port of this host.
const TOKEN = "pagefold.token";

export const hasToken = () => localStorage.getItem(TOKEN) !== null;
export const setToken = (token) => localStorage.setItem(TOKEN, token);

export function get(path, query = {}) {
  return call(`${path}?${new URLSearchParams(query)}`, {});
}

export function post(path, body) {
  const headers = { "Content-Type": "application/json" };
  return call(path, { method: "POST", headers, body: JSON.stringify(body) });
}

async function call(path, request) {
  const headers = { ...request.headers };
  if (hasToken()) headers.Authorization = `Bearer ${localStorage.getItem(TOKEN)}`;
  const response = await fetch(`api/${path}`, { ...request, headers }).catch(() => {
    throw new Error("The console does not answer. Is `pagefold console` still running?");
  });
  if (response.ok) return response.json();
  const { error = response.statusText } = await response.json().catch(() => ({}));
  throw Object.assign(new Error(error), { status: response.status });
}
