import { keyRequest } from "../lib/api.js";
import { html } from "../lib/ui.js";
import { Field, Problem } from "./basics.js";
import { Dialog, Form } from "./dialog.js";

const REFUSED = { message: "The service did not accept that key." };

export function KeyPrompt() {
  const request = keyRequest.use();
  if (!request) return null;
  return html`
    <${Dialog} title="This service needs a key">
      <${Form} action="Continue" onSubmit=${(form) => request.answer(form.get("key").trim())}>
        <${Field}
          label="API key"
          hint="Whoever runs the service can make one. It is kept until you close this tab."
        >
          <input name="key" type="password" autocomplete="off" pattern="\\s*[!-~]+\\s*" required />
        <//>
        <${Problem} error=${request.refused && REFUSED} />
      <//>
    <//>
  `;
}
