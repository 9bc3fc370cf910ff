// Trades the token for a cookie.
import { hasCode, messageOf, request } from "./api.js";
import { code, empty } from "./controls.js";
import { byId, element } from "./elements.js";
import { poll } from "./status.js";

/** @param {string} token */
async function signIn(token) {
  await request("/session", { method: "POST", headers: { "x-api-key": token } });
  await poll();
}

export function showSignIn() {
  if (document.getElementById("token")) return;
  const input = element("input.field", {
    id: "token", type: "password", ariaLabel: "Token", placeholder: "Token", autocomplete: "current-password",
    required: true, pattern: "[ -~]+",
  });
  const problem = element("p.damage", { role: "alert" });
  const form = element("form.sign-in", {}, input, element("button.button.primary", {}, "Open"), problem);
  form.onsubmit = (event) => {
    event.preventDefault();
    signIn(input.value.trim()).catch((error) => {
      problem.textContent = hasCode(error, 401) ? "That is not the token." : messageOf(error);
      input.select();
    });
  };
  const advice = ["It is in the address that ", code("l1face serve"), " printed when it started."];
  byId("view").replaceChildren(empty("lock", "Enter the token", advice, form));
  input.focus();
}
