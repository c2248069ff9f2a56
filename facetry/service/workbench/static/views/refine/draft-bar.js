import { Check } from "../../components/basics.js";
import { JobProgress } from "../../components/progress.js";
import { reporting } from "../../components/toast.js";
import { useDraft } from "../../lib/draft.js";
import { counted } from "../../lib/format.js";
import { useShortcuts } from "../../lib/hooks.js";
import { html, useState } from "../../lib/ui.js";
import { useWorkspace } from "../../lib/workspace.js";
import { useRound } from "./rounds.js";

// As in the API, these change only where they are told to, unless the analyst asks for more.
const KEPT_AS_GIVEN = ["imported", "consensus"];

/** The judgements that are waiting, and the button that applies them as one round. */
export function DraftBar({ organization }) {
  const { running } = useWorkspace();
  const draft = useDraft(organization);
  const round = useRound(organization);
  const [refit, setRefit] = useState(!KEPT_AS_GIVEN.includes(organization.origin));
  const [busy, setBusy] = useState(false);
  const apply = reporting(async () => {
    if (busy || !draft.items.length) return;
    setBusy(true);
    await round({ feedback: draft.items, refit }).finally(() => setBusy(false));
    draft.drop(draft.items);
  });
  useShortcuts({ "mod+enter": apply });

  const job = running.find(({ kind }) => kind === "feedback" || kind === "extend");
  if (job)
    return html`
      <footer class="draft"><${JobProgress} job=${job} /></footer>
    `;
  if (!draft.items.length) return null;
  return html`
    <footer class="draft">
      <b class="grow" role="status">${counted(draft.items.length, "judgement")} to apply</b>
      <${Check} checked=${refit} onChange=${() => setRefit(!refit)}>Let similar documents follow<//>
      <button disabled=${busy} onClick=${() => draft.drop(draft.items)}>Discard</button>
      <button class="primary" disabled=${busy} title="Ctrl+Enter" onClick=${apply}>Apply</button>
    </footer>
  `;
}
