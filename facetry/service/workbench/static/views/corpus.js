import { Empty, Icon, Pending, Problem, TopBar } from "../components/basics.js";
import { JobProgress } from "../components/progress.js";
import { reporting } from "../components/toast.js";
import { counted } from "../lib/format.js";
import { useShortcuts, useTitle } from "../lib/hooks.js";
import { go, link } from "../lib/router.js";
import { html, useLayoutEffect, useRef } from "../lib/ui.js";
import { useLoadedWorkspace, WorkspaceContext } from "../lib/workspace.js";
import { Compare } from "./compare.js";
import { Discover } from "./discover/discover.js";
import { MapView } from "./map/map.js";
import { Merge } from "./merge.js";
import { DraftBar } from "./refine/draft-bar.js";
import { Refine } from "./refine/refine.js";
import { Search } from "./search.js";

const VIEWS = new Map([
  ["discover", { name: "Discover", View: Discover, needed: 0 }],
  ["refine", { name: "Refine", View: Refine, needed: 1, judges: true }],
  ["merge", { name: "Merge", View: Merge, needed: 2 }],
  ["compare", { name: "Compare", View: Compare, needed: 2 }],
  ["map", { name: "Map", View: MapView, needed: 1, judges: true }],
  ["documents", { name: "Documents", View: Search, needed: 0, judges: true }],
]);

function Navigation({ route, corpus }) {
  const input = useRef();
  const { organization } = route;
  useShortcuts({ "/": () => input.current.select() });
  useLayoutEffect(() => {
    input.current.value = route.q ?? "";
  }, [route.q]);
  function search(event) {
    event.preventDefault();
    const cluster = route.view === "documents" ? route.cluster : undefined;
    go(link({ view: "documents", organization, cluster, q: input.current.value.trim() }));
  }
  return html`
    <span class="corpus-name" title=${corpus.name}>
      <b>${corpus.name}</b>
      <small>${counted(corpus.n_documents, "document")}</small>
    </span>
    <nav class="tabs" aria-label="Views">
      ${[...VIEWS].map(
        ([view, { name }]) => html`
          <a href=${link({ view, organization })} aria-current=${view === route.view && "page"}>
            ${name}
          </a>
        `,
      )}
    </nav>
    <form class="search" role="search" onSubmit=${search}>
      <${Icon} name="search" />
      <input ref=${input} type="search" placeholder="Search" aria-label="Search the documents" />
    </form>
  `;
}

function Body({ route, workspace }) {
  const { View, needed, judges } = VIEWS.get(route.view) ?? VIEWS.get("discover");
  const organization = workspace.find(route.organization) ?? workspace.organizations[0];
  const back = html`
    <a href=${link({})}>Go to Discover</a>
  `;
  if (route.organization && organization?.id !== route.organization) {
    return html`
      <${Empty} title="That organization no longer exists">${back}<//>
    `;
  }
  if (workspace.organizations.length < needed) {
    const what = needed > 1 ? "two organizations" : "an organization";
    return html`
      <${Empty} title="This view needs ${what}">
        <p>Discover some, or use a column of your data.</p>
        ${back}
      <//>
    `;
  }
  return html`
    <${View} route=${route} organization=${organization} />
    ${
      judges &&
      organization &&
      html`
        <${DraftBar} key=${organization.lineage.root.id} organization=${organization} />
      `
    }
  `;
}

function NotReady({ corpus, running, error }) {
  if (!corpus && !error)
    return html`
      <${Pending} />
    `;
  const fault = error ?? (corpus.error && { message: corpus.error.detail });
  const indexing = running.find((job) => job.kind === "index");
  return html`
    <main class="page home stack">
      <h1>${corpus?.name ?? "This corpus cannot be opened"}</h1>
      ${
        fault
          ? html`
              <${Problem} error=${fault} />
              <a href="#/">Back to the start</a>
            `
          : indexing &&
            html`
              <${JobProgress} job=${indexing} />
            `
      }
    </main>
  `;
}

export function Corpus({ route }) {
  const workspace = useLoadedWorkspace(route.corpus);
  const { corpus, error } = workspace;
  useTitle(corpus && `${VIEWS.get(route.view)?.name ?? "Discover"} · ${corpus.name}`);
  const ready = corpus?.status === "ready";
  const retry = html`
    <button class="link" onClick=${reporting(workspace.reload)}>Try again</button>
  `;
  return html`
    <${WorkspaceContext.Provider} value=${workspace}>
      <div class="frame">
        <${TopBar}>
          ${
            ready &&
            html`
              <${Navigation} route=${route} corpus=${corpus} />
            `
          }
        <//>
        ${
          ready &&
          error &&
          html`
            <p class="problem" role="alert">${error.message} ${retry}</p>
          `
        }
        ${
          ready
            ? html`
                <${Body} route=${route} workspace=${workspace} />
              `
            : html`
                <${NotReady} ...${workspace} />
              `
        }
      </div>
    <//>
  `;
}
