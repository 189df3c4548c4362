// Requests. The token arrives in the link's fragment, which browsers send to nobody.

import { state, t, toast } from "./dom.js";

const RETRY_MS = 1000;
export const link = { lost: false };

export function takeToken() {
  const token = new URLSearchParams(location.hash.slice(1)).get("token");
  if (!token) return false;
  sessionStorage.setItem("token", token);
  history.replaceState(null, "", "/");
  return true;
}

/** Asks until the server answers: repeating a decision is harmless, and losing one is not. */
export async function request(path, body, method = "POST") {
  const headers = { Authorization: `Bearer ${sessionStorage.getItem("token")}`, "Content-Type": "application/json" };
  for (;;) {
    let response, answer;
    try {
      response = await fetch(`/api/${path}`, { method, headers, body: body && JSON.stringify(body) });
      // A proxy answers for a server that is down.
      if (response.status > 501) throw new Error(response.statusText);
      answer = await response.text();
    } catch {
      link.lost = true;
      if (state.session) toast(t("offline"), "lasting");
      await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
      continue;
    }
    if (link.lost) toast("");
    link.lost = false;
    if (response.ok) return JSON.parse(answer);
    const fault = answer.startsWith("{") ? JSON.parse(answer).fault : response.statusText;
    throw new Error(fault[0].toUpperCase() + fault.slice(1));
  }
}

/** Sends a decision on the open case. The view changes only once the server has it on disk. */
export async function decide(command) {
  state.view = await request(`${state.task}/${state.view.number}`, command);
  document.dispatchEvent(new Event("decided"));
}
