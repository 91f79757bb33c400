import { hasToken, setToken } from "../parts/api.js";
import { html } from "../parts/dom.js";
import { card, heading, notice } from "../parts/widgets.js";

export function signIn(retry) {
  const box = html("input", { type: "password", required: true, pattern: "[!-~]+", autofocus: true });
  const onsubmit = (event) => {
    event.preventDefault();
    setToken(box.value);
    retry();
  };
  return html(
    "div.narrow",
    heading("Sign in", "Enter the PAGEFOLD_CONSOLE_TOKEN that this console was started with."),
    hasToken() && notice("bad", "That token is not the right one."),
    card(
      null,
      null,
      html("form.fields", { onsubmit }, html("label", "Token", box), html("button.for", "Sign in")),
    ),
  );
}
